//! `CREATE`, `ALTER` and `DROP SUBSCRIPTION`, after `subscriptioncmds.c`.

use pghorizon_scenario::limits::{PASTE_PUBLICATIONS, PASTE_SUBSCRIPTIONS};

use super::cursor::{Cursor, Refusal};
use super::lexer::Kind;
use super::options::Creation;
use crate::read::Reader;
use crate::reading::Subscription;

impl Reader {
    pub(super) fn create_subscription(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        let name = cursor.name()?;
        let host = connection(cursor)?;
        cursor.expect("publication")?;
        let publications = cursor.list(Cursor::name)?;
        let (server, evidence) = (self.server(), self.evidence(format!("CREATE SUBSCRIPTION {name}")));
        let slot_name = Some(name.clone());
        let mut new = Subscription { server, slot_name, name, host, publications, evidence, ..Subscription::default() };
        let creation = self.read_options(&cursor.with_parameters()?, &mut new, true)?;
        check_creation(&creation, &new)?;
        new.part_of =
            self.whole.clone().filter(|whole| new.name.starts_with(&whole.name[..whole.name.floor_char_boundary(48)]));
        let connects = creation.connect != Some(false);
        if connects {
            (new.enabled, new.copy_data) = (new.enabled.or(Some(true)), new.copy_data.or(Some(true)));
        }
        let known = &self.reading.servers[server];
        let version = known.version.unwrap_or(19);
        new.is_stopped = new.enabled != Some(true);
        new.streaming.get_or_insert(if version >= 18 { "parallel" } else { "off" });
        new.origin.get_or_insert("any");
        new.max_retention_duration_ms.get_or_insert(0);
        if *new.retain_dead_tuples.get_or_insert(false) && known.setting("wal_level") == Some("minimal") {
            return Err("retain_dead_tuples needs a slot, which wal_level = minimal does not allow".to_owned());
        }
        match new.slot_name.as_deref() {
            Some("pg_conflict_detection") if version >= 19 => {
                return Err("the slot name pg_conflict_detection is reserved".to_owned());
            }
            Some(slot) if (connects || slot != new.name) && !crate::export::is_slot_name(slot) => {
                return Err(
                    "a slot's name may only hold lower-case letters, digits and underscores; set slot_name".to_owned()
                );
            }
            _ => {}
        }
        if connects && creation.create_slot != Some(false) {
            self.check_publisher(&new)?;
        }
        match self.find_subscription(&new.name) {
            Some(index) if self.reading.subscriptions[index] == new => Ok(()),
            Some(_) => Err(format!("subscription {} already exists", new.name)),
            None => self.add_subscription(new),
        }
    }

    pub(super) fn alter_subscription(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        let name = cursor.name()?;
        if cursor.eat("owner to") {
            return Ok(());
        }
        let index = self.find_subscription(&name);
        let unknown = Subscription { server: self.server(), name, ..Subscription::default() };
        let mut altered = index.map_or(unknown, |index| self.reading.subscriptions[index].clone());
        self.alter(cursor, &mut altered)?;
        altered.evidence = self.evidence(format!("ALTER SUBSCRIPTION {}", altered.name));
        match index {
            Some(index) => self.reading.subscriptions[index] = altered,
            None => self.add_subscription(altered)?,
        }
        Ok(())
    }

    fn alter(&mut self, cursor: &mut Cursor, subscription: &mut Subscription) -> Result<(), Refusal> {
        if let Some(verb) = cursor.eat_one(&["enable", "disable"]) {
            (subscription.enabled, subscription.is_stopped) = (Some(verb == "enable"), verb == "disable");
        } else if cursor.eat("rename to") {
            subscription.name = cursor.name()?;
        } else if cursor.sees("connection") || cursor.sees("server") {
            subscription.host = connection(cursor)?;
        } else if let Some(verb) =
            cursor.eat_one(&["set publication", "add publication", "drop publication", "refresh publication"])
        {
            let names = if verb.starts_with("refresh") { Vec::new() } else { cursor.list(Cursor::name)? };
            let mut refreshes = true;
            for parameter in cursor.with_parameters()? {
                match parameter.name.as_str() {
                    "refresh" => refreshes = parameter.flag()?,
                    "copy_data" => _ = parameter.flag()?,
                    other => return Err(format!("unrecognized subscription parameter {other}")),
                }
            }
            if refreshes && subscription.is_stopped {
                return Err("a disabled subscription cannot be refreshed".to_owned());
            }
            subscription.publications.retain(|known| !verb.starts_with("set") && !names.contains(known));
            subscription.publications.extend(names.into_iter().filter(|_| !verb.starts_with("drop")));
            PASTE_PUBLICATIONS.check(subscription.publications.len()).map_err(|problem| problem.message)?;
        } else if cursor.eat("set") {
            let parameters = cursor.parameters()?;
            self.read_options(&parameters, subscription, false)?;
            if subscription.enabled == Some(true)
                && parameters.iter().any(|parameter| parameter.name == "retain_dead_tuples")
            {
                return Err("retain_dead_tuples cannot be set for an enabled subscription; disable it first".to_owned());
            }
        } else if cursor.eat("skip") {
            cursor.parameters()?;
        } else if !cursor.eat("refresh sequences") {
            return Err(cursor.expected("SET, ENABLE, DISABLE or another action"));
        }
        cursor.expect_end()
    }

    pub(super) fn drop_subscription(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        cursor.eat("if exists");
        if let Some(index) = self.find_subscription(&cursor.name()?) {
            self.reading.subscriptions.remove(index);
        }
        Ok(())
    }

    fn find_subscription(&mut self, name: &str) -> Option<usize> {
        let server = self.server();
        self.reading.subscriptions.iter().position(|known| known.server == server && known.name == name)
    }

    pub(in crate::read) fn add_subscription(&mut self, subscription: Subscription) -> Result<(), Refusal> {
        PASTE_SUBSCRIPTIONS.check(self.reading.subscriptions.len() + 1).map_err(|problem| problem.message)?;
        PASTE_PUBLICATIONS.check(subscription.publications.len()).map_err(|problem| problem.message)?;
        self.reading.subscriptions.push(subscription);
        Ok(())
    }

    /// Before 19, only a server with `wal_level = logical` makes a logical slot.
    fn check_publisher(&self, subscription: &Subscription) -> Result<(), Refusal> {
        let publication =
            subscription.publications.first().and_then(|name| self.reading.publication_for(subscription, name));
        let Some(publication) = publication.filter(|publication| publication.server != subscription.server) else {
            return Ok(());
        };
        let publisher = &self.reading.servers[publication.server];
        match (publisher.setting("wal_level"), publisher.version.unwrap_or(19)) {
            (Some("minimal"), _) | (Some("replica"), ..19) => Err("its publisher needs wal_level = logical".to_owned()),
            (_, ..19) if subscription.retain_dead_tuples == Some(true) => {
                Err("retain_dead_tuples needs a publisher on PostgreSQL 19".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// What a server accepts but warns of, once every statement has had its effect.
    pub(in crate::read) fn check_subscriptions(&mut self) {
        for index in 0..self.reading.subscriptions.len() {
            let subscription = &mut self.reading.subscriptions[index];
            let retains = subscription.retain_dead_tuples == Some(true);
            if retains && subscription.max_retention_duration_ms.unwrap_or(0) == 0 {
                subscription.max_retention_duration_ms = self.draft_limit_ms.or(subscription.max_retention_duration_ms);
            }
            let is_idle_limit =
                subscription.retain_dead_tuples == Some(false) && subscription.max_retention_duration_ms > Some(0);
            let lacks_timestamps =
                self.reading.servers[subscription.server].setting("track_commit_timestamp") == Some("off");
            let name = subscription.name.clone();
            let warnings = [
                (is_idle_limit, "has a max_retention_duration, which does nothing without retain_dead_tuples"),
                (
                    retains && subscription.enabled == Some(false),
                    "retains dead tuples while disabled, so the subscriber removes no dead rows until it is enabled",
                ),
                (
                    retains && lacks_timestamps,
                    "retains dead tuples, but cannot detect update_deleted with track_commit_timestamp off",
                ),
            ];
            for (_, warning) in warnings.into_iter().filter(|&(applies, _)| applies) {
                self.warn(format!("Subscription {name} {warning}."));
            }
        }
    }
}

fn check_creation(creation: &Creation, subscription: &Subscription) -> Result<(), Refusal> {
    let given = [
        ("enabled", subscription.enabled),
        ("create_slot", creation.create_slot),
        ("copy_data", subscription.copy_data),
    ];
    if creation.connect == Some(false) {
        if let Some((option, _)) = given.iter().find(|(_, value)| *value == Some(true)) {
            return Err(format!("connect = false and {option} = true are mutually exclusive options"));
        }
    } else if let Some((option, _)) = given[..2].iter().find(|(_, value)| creation.has_no_slot && *value != Some(false))
    {
        return Err(format!("a subscription with slot_name = NONE must also set {option} = false"));
    }
    Ok(())
}

/// Takes `CONNECTION '...'` and keeps only its host.
fn connection(cursor: &mut Cursor) -> Result<Option<String>, Refusal> {
    if cursor.eat("server") {
        return cursor.name().map(Some);
    }
    cursor.expect("connection")?;
    // A psql variable.
    if cursor.eat(":") {
        return cursor.take(&[Kind::String, Kind::Word], "a variable").map(|_| None);
    }
    let mut text = cursor.take(&[Kind::String], "a connection string")?;
    while let Ok(more) = cursor.take(&[Kind::String], "") {
        text.push_str(&more);
    }
    Ok(host(&text))
}

/// Anything that could be part of a password is passed over, even at the cost of the host.
pub(in crate::read) fn host(connection: &str) -> Option<String> {
    let host = match connection.split_once("://").filter(|(scheme, _)| scheme.trim().starts_with("postgres")) {
        Some((_, uri)) => {
            let after_user = uri
                .split('?')
                .next()?
                .rsplit('@')
                .next()
                .filter(|_| uri.rfind('@') < uri.find('?').or(Some(uri.len())))?;
            after_user.split([':', '/', ',']).next()?
        }
        None => {
            let before_secret = &connection[..connection.to_ascii_lowercase().find("pass").unwrap_or(connection.len())];
            let mut words = before_secret.split([' ', '\t', '\n', '=', '\'']).filter(|word| !word.is_empty());
            words.find(|word| ["host", "hostaddr"].contains(word)).and(words.next())?
        }
    };
    (!host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c))).then(|| host.to_owned())
}
