//! `CREATE`, `ALTER` and `DROP PUBLICATION`, after `publicationcmds.c`.

use std::collections::BTreeMap;

use pghorizon_scenario::limits::PASTE_PUBLICATIONS;

use super::cursor::{Cursor, Parameter, Refusal};
use super::filter;
use crate::read::Reader;
use crate::reading::{Filter, Publication};
use crate::words::{list, short_table};

const ACTIONS: [&str; 4] = ["insert", "update", "delete", "truncate"];

/// What follows `FOR`, `ADD`, `SET` or `DROP`.
#[derive(Default)]
struct Objects {
    all_tables: bool,
    except: Vec<String>,
    schemas: Vec<String>,
    tables: BTreeMap<String, Option<Filter>>,
    warnings: Vec<String>,
}

impl Reader {
    pub(super) fn create_publication(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        let name = cursor.name()?;
        let Objects { all_tables, except, schemas, tables, warnings } =
            if cursor.eat("for") { self.objects(cursor)? } else { Objects::default() };
        let parameters = cursor.with_parameters()?;
        let publish = published_actions(&parameters)?.unwrap_or(ACTIONS.into());
        let via_root =
            parameters.iter().find(|it| it.name == "publish_via_partition_root").and_then(|it| it.flag().ok());
        let server = self.server();
        let publication = Publication {
            server,
            name,
            all_tables,
            except,
            schemas,
            tables,
            publish,
            via_root,
            ..Publication::default()
        };
        match self.find_publication(publication.server, &publication.name) {
            // The same text twice is one statement, quoted twice.
            Some(index) if self.reading.publications[index] == publication => return Ok(()),
            Some(_) => return Err(format!("publication {} already exists", publication.name)),
            None => self.add_publication(publication)?,
        };
        warnings.into_iter().for_each(|warning| self.warn(warning));
        Ok(())
    }

    pub(super) fn alter_publication(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        let name = cursor.name()?;
        if cursor.eat("owner to") {
            return Ok(());
        } else if cursor.eat("rename to") {
            let new_name = cursor.name()?;
            self.publication_to_alter(&name)?.name = new_name;
            return Ok(());
        } else if cursor.sees("set (") {
            cursor.next();
            if let Some(publish) = published_actions(&cursor.parameters()?)? {
                self.publication_to_alter(&name)?.publish = publish;
            }
            return Ok(());
        }
        let verb = cursor.eat_one(&["add", "set", "drop"]).ok_or_else(|| cursor.expected("ADD, SET or DROP"))?;
        let objects = self.objects(cursor)?;
        cursor.expect_end()?;
        if verb == "drop" && objects.tables.values().any(Option::is_some) {
            return Err("a WHERE clause cannot be used when removing a table".to_owned());
        }
        let publication = self.publication_to_alter(&name)?;
        if publication.all_tables && !objects.all_tables {
            return Err(format!("publication {name} is FOR ALL TABLES, so tables cannot be added or dropped"));
        }
        let member = objects.tables.keys().find(|table| publication.tables.contains_key(*table));
        match (verb, member) {
            ("add", Some(table)) => return Err(format!("{} is already a member of {name}", short_table(table))),
            ("add", None) => {
                publication.tables.extend(objects.tables);
                publication.schemas.extend(objects.schemas);
            }
            ("set", _) => {
                (publication.all_tables, publication.except) = (objects.all_tables, objects.except);
                (publication.tables, publication.schemas) = (objects.tables, objects.schemas);
            }
            _ => {
                objects.tables.keys().for_each(|table| _ = publication.tables.remove(table));
                publication.schemas.retain(|schema| !objects.schemas.contains(schema));
            }
        }
        objects.warnings.into_iter().for_each(|warning| self.warn(warning));
        Ok(())
    }

    pub(super) fn drop_publication(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        cursor.eat("if exists");
        let (names, server) = (cursor.list(Cursor::name)?, self.server());
        self.reading.publications.retain(|known| known.server != server || !names.contains(&known.name));
        Ok(())
    }

    /// Changes a publication that a catalog shows, which is added if it is new.
    pub(in crate::read) fn change_publication(
        &mut self,
        server: usize,
        name: &str,
        change: impl FnOnce(&mut Publication) -> Result<(), Refusal>,
    ) {
        let index = self.find_publication(server, name).map_or_else(|| self.add_empty_publication(server, name), Ok);
        if let Err(refusal) = index.and_then(|index| change(&mut self.reading.publications[index])) {
            self.refuse(format!("Publication {name} is refused: {refusal}."));
        }
    }

    fn find_publication(&self, server: usize, name: &str) -> Option<usize> {
        self.reading.publications.iter().position(|known| known.server == server && known.name == name)
    }

    fn add_publication(&mut self, publication: Publication) -> Result<usize, Refusal> {
        PASTE_PUBLICATIONS.check(self.reading.publications.len() + 1).map_err(|problem| problem.message)?;
        self.reading.publications.push(publication);
        Ok(self.reading.publications.len() - 1)
    }

    fn add_empty_publication(&mut self, server: usize, name: &str) -> Result<usize, Refusal> {
        self.add_publication(Publication {
            server,
            name: name.to_owned(),
            publish: ACTIONS.into(),
            ..Publication::default()
        })
    }

    fn publication_to_alter(&mut self, name: &str) -> Result<&mut Publication, Refusal> {
        let server = self.server();
        let index = self.find_publication(server, name).map_or_else(
            || {
                self.assume(format!("The paste does not create publication {name}, so it is assumed to start empty."));
                self.add_empty_publication(server, name)
            },
            Ok,
        )?;
        Ok(&mut self.reading.publications[index])
    }

    fn objects(&mut self, cursor: &mut Cursor) -> Result<Objects, Refusal> {
        let mut objects = Objects::default();
        let mut kind = None;
        // The tables since the last filter or TABLE keyword. A filter after them looks as if it covered them all.
        let mut unfiltered: Vec<String> = Vec::new();
        cursor.list(|cursor| {
            let named = cursor.eat_one(&["all tables", "all sequences", "tables in schema", "table"]);
            if named.is_some() {
                (kind, unfiltered) = (named, Vec::new());
            }
            match kind.ok_or_else(|| cursor.expected("TABLE, TABLES IN SCHEMA or ALL TABLES"))? {
                "table" => self.published_table(cursor, &mut objects, &mut unfiltered)?,
                "tables in schema" => objects.schemas.push(cursor.name()?),
                "all sequences" => self.needs_version(19, "ALL SEQUENCES")?,
                _ => objects.all_tables = true,
            }
            if named == Some("all tables") && cursor.eat("except") {
                self.needs_version(19, "EXCEPT")?;
                objects.except = cursor.bracketed(|cursor| {
                    cursor.eat_one(&["table only", "table", "only"]);
                    cursor.table()
                })?;
            }
            if cursor.sees("where") {
                return Err("only a table that is listed by name can have a row filter".to_owned());
            }
            Ok(())
        })?;
        Ok(objects)
    }

    fn published_table(
        &mut self,
        cursor: &mut Cursor,
        objects: &mut Objects,
        unfiltered: &mut Vec<String>,
    ) -> Result<(), Refusal> {
        cursor.eat("only");
        let name = cursor.table()?;
        let short = short_table(&name).to_owned();
        cursor.eat("*");
        let columns = cursor.sees("(").then(|| cursor.bracketed(Cursor::name)).transpose()?;
        let has_filter = cursor.eat("where");
        if has_filter {
            self.needs_version(15, "a row filter")?;
        }
        let server = self.server();
        let server = &self.reading.servers[server];
        let table = server.tables.get(&name);
        if server.creates_tables && table.is_none() {
            return Err(format!(
                "the paste creates tables, but not {short}. Add its CREATE TABLE, or leave them all out"
            ));
        }
        let mut filter = None;
        if has_filter {
            cursor.expect("(")?;
            filter = Some(filter::parse(cursor.item(), table)?);
            cursor.expect(")")?;
        }
        if columns.zip(table).is_some_and(|(listed, table)| table.identity.iter().any(|key| !listed.contains(key))) {
            objects.warnings.push(format!(
                "The column list of {short} leaves out its replica identity, so the publisher will refuse UPDATE and \
                 DELETE on it."
            ));
        }
        if !has_filter {
            unfiltered.push(short.clone());
        } else if !unfiltered.is_empty() {
            objects.warnings.push(format!(
                "Only {short} is filtered: all rows of {} are published. This is a common mistake: WHERE applies only \
                 to the table just before it.",
                list(std::mem::take(unfiltered))
            ));
        }
        match objects.tables.insert(name, filter) {
            Some(earlier) if earlier.is_some() || has_filter => {
                Err(format!("conflicting or redundant WHERE clauses for {short}"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn needs_version(&mut self, needed: u32, what: &str) -> Result<(), Refusal> {
        let server = self.server();
        match self.reading.servers[server].version {
            Some(version) if version < needed => {
                Err(format!("{what} needs PostgreSQL {needed}, and this server is {version}"))
            }
            _ => Ok(()),
        }
    }
}

fn published_actions(parameters: &[Parameter]) -> Result<Option<Vec<&'static str>>, Refusal> {
    let mut publish = None;
    for parameter in parameters {
        match parameter.name.as_str() {
            "publish" => {
                let text = parameter.text()?.to_lowercase();
                let named: Vec<&str> = text.split(',').map(str::trim).filter(|action| !action.is_empty()).collect();
                if !named.iter().all(|action| ACTIONS.contains(action)) {
                    return Err(format!("publish takes only {}", list(ACTIONS)));
                }
                publish = Some(ACTIONS.into_iter().filter(|action| named.contains(action)).collect());
            }
            "publish_via_partition_root" => _ = parameter.flag()?,
            "publish_generated_columns" => _ = parameter.choice(&["none", "stored"])?,
            other => return Err(format!("unrecognized publication parameter {other}")),
        }
    }
    Ok(publish)
}
