//! Keeping `synchronous_standby_names` in step with the standbys and subscriptions that it names.

use toml_edit::Item;

use super::{Editor, document};
use crate::fields::{standby, subscription};
use crate::value::string;
use crate::{Section, path, quorum};

const SETTING: &str = "synchronous_standby_names";

impl Editor<'_> {
    /// Follows a part to its `new` name, or takes it out, in its primary's list and in the events that change that.
    pub(super) fn relist(&mut self, section: Section, old: &str, new: Option<&str>) {
        let draft = self.scenario.draft();
        let (node, parts) = match (section, draft.part(section, old)) {
            (Section::Standby, Some(part)) => (part.text(standby::OF), 1),
            (Section::Subscription, Some(part)) => (part.text(subscription::FROM), part.get(subscription::SPLIT)),
            _ => return,
        };
        let rewrite = |item: &mut Item| {
            if let Some(value) = item.as_value_mut()
                && let Some(list) = value.as_str().and_then(|text| quorum::relist(text, (old, parts), new))
            {
                let decor = value.decor().clone();
                *value = string(&list);
                *value.decor_mut() = decor;
            }
        };
        let keys = ["node", node, "settings", SETTING];
        let own = keys.iter().try_fold(self.document.as_item_mut(), |item, key| item.as_table_like_mut()?.get_mut(key));
        own.into_iter().for_each(rewrite);
        for event in document::events(&mut self.document) {
            let changes = event.get_mut("set").filter(|set| set.to_string().contains(SETTING));
            let Some(set) = changes.and_then(Item::as_table_like_mut) else { continue };
            document::flatten(set);
            let is_list = |key: &str| path::split(key).is_ok_and(|own| own == keys);
            set.iter_mut().filter(|(key, _)| is_list(key)).for_each(|(_, item)| rewrite(item));
        }
    }
}
