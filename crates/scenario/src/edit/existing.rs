//! What an import found on real servers. Each part keeps it in a table that only the export reads.

use toml_edit::{DocumentMut, Item};

use super::{Editor, document};
use crate::fields::EXISTING;
use crate::path::{self, Path};
use crate::{Problem, Problems, Scenario, limits};

impl Scenario {
    /// Replaces the records of some nodes, standbys and subscriptions. Each is the TOML of one table.
    #[doc(hidden)]
    pub fn with_existing(&self, records: &[(Path, String)]) -> Result<Self, Problems> {
        limits::RECORD_BYTES.check(records.iter().map(|(_, text)| text.len()).sum())?;
        let mut editor = Editor::new(self);
        for (part, text) in records {
            let record: DocumentMut = text.parse().map_err(|_| Problem::new("this is not TOML").at(None, &**part))?;
            let mut record = record.into_table();
            // At the end of the file, after all that people edit.
            record.set_position(Some(isize::MAX));
            record.decor_mut().set_prefix("\n");
            if let Some(part) = document::part(&mut editor.document, &path::split(part)?) {
                part.insert(EXISTING, Item::Table(record));
            }
        }
        editor.finish()
    }
}
