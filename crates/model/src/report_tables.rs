//! A report's typed fields as the tables of `report.json`, and back. No other file knows their titles.

use crate::{
    BytePlace, ItemAccess, MutantId, PackageVersion, PossibleBug, Report, Settlement, Table,
    UncalledFunction, UnmutatedCode, WayIn,
};

const UNMUTATED: &str = "Code that got no mutant";
const WAYS_IN: &str = "Ways in";
const SET_BY: &str = "Set by";
const REPOSITORY: &str = "Repository";
const PACKAGES: &str = "Packages";
const SETTLED: &str = "Settled survivors";
const POSSIBLE_BUGS: &str = "Possible bugs: the original panics or hangs";
const UNCALLED: &str = "Functions that settle cannot call";

impl Table {
    /// `None` if there is no row.
    pub fn of<const N: usize>(
        title: &str,
        columns: [&str; N],
        rows: impl IntoIterator<Item = [impl Into<String>; N]>,
    ) -> Option<Self> {
        let rows = Vec::from_iter(rows.into_iter().map(|row| row.map(Into::into).into()));
        let columns = columns.map(String::from).into();
        (!rows.is_empty()).then(|| Self { title: title.into(), columns, rows })
    }
}

impl Report {
    /// Every table, in the order of the file. Programs may rely on their places.
    pub fn stored_tables(&self) -> Vec<Table> {
        let mut of_code = vec![self.unmutated_table()];
        of_code.extend(self.background_tables());
        let settled = self.settlements_table();
        // A gate settles before it ends, and `settle` adds to the report of a run that has.
        of_code.insert(if self.gate.is_some() { 0 } else { of_code.len() }, settled);
        let own = of_code.into_iter().flatten().chain(self.search_tables());
        self.tables.iter().cloned().chain(own).collect()
    }

    /// As [`Self::stored_tables`], less those that other outputs only draw on.
    pub fn tables_for_readers(&self) -> Vec<Table> {
        let mut tables = self.stored_tables();
        tables.retain(|table| ![WAYS_IN, SET_BY, REPOSITORY, PACKAGES].contains(&&*table.title));
        tables
    }

    pub fn unmutated_table(&self) -> Option<Table> {
        let row = |code: &UnmutatedCode| {
            [format!("{}:{}", code.file, code.line), code.item.clone(), code.reason.clone()]
        };
        Table::of(UNMUTATED, ["place", "item", "reason"], self.unmutated.iter().map(row))
    }

    /// What `settle` has found besides outcomes.
    pub fn search_tables(&self) -> Vec<Table> {
        let bugs = self.possible_bugs.iter().map(|bug| [&bug.code, &bug.outcome]);
        let uncalled = self.uncalled.iter().map(|function| [&function.path, &function.reason]);
        let tables = [
            Table::of(POSSIBLE_BUGS, ["code", "the original"], bugs),
            Table::of(UNCALLED, ["function", "reason"], uncalled),
        ];
        tables.into_iter().flatten().collect()
    }

    fn background_tables(&self) -> [Option<Table>; 4] {
        let columns = ["file@byte", "item", "way in", "by", "used at"];
        let setters = self.setters.iter().map(|(name, setter)| [name, setter]);
        let packages = self.packages.iter().map(|package| [&package.name, &package.version]);
        [
            Table::of(WAYS_IN, columns, self.ways_in.iter().map(row_of_access)),
            Table::of(SET_BY, ["name", "set by"], setters),
            Table::of(REPOSITORY, ["folder"], self.repository_folder.iter().map(|it| [it])),
            Table::of(PACKAGES, ["name", "version"], packages),
        ]
    }

    fn settlements_table(&self) -> Option<Table> {
        let columns = ["id", "outcome", "test", "code", "original", "mutant", "reason"];
        let rows = self.settled.iter().map(|(id, settlement)| {
            let word = settlement.word();
            match settlement {
                Settlement::Witness { test, code, original, mutant } => {
                    [id.as_str(), word, test, code, original, mutant, ""]
                }
                Settlement::SameCode { scope: reason } | Settlement::Open { reason } => {
                    [id.as_str(), word, "", "", "", "", reason]
                }
            }
        });
        Table::of(SETTLED, columns, rows)
    }

    /// Puts a table of the file into the field that it stands for. `None` if a row does not fit.
    pub(crate) fn take_table(&mut self, table: Table) -> Option<()> {
        match &*table.title {
            UNMUTATED => self.unmutated = read_rows(table, unmutated_of_row)?,
            WAYS_IN => self.ways_in = read_rows(table, access_of_row)?,
            SET_BY => self.setters = read_rows(table, |[name, setter]| Some((name, setter)))?,
            REPOSITORY => {
                let mut folders: Vec<_> = read_rows(table, |[folder]| Some(folder))?;
                self.repository_folder = Some(folders.pop()?);
            }
            PACKAGES => {
                let package = |[name, version]: [_; 2]| Some(PackageVersion { name, version });
                self.packages = read_rows(table, package)?;
            }
            SETTLED => self.settled = read_rows(table, settlement_of_row)?,
            POSSIBLE_BUGS => {
                let bug = |[code, outcome]: [_; 2]| Some(PossibleBug { code, outcome });
                self.possible_bugs = read_rows(table, bug)?;
            }
            UNCALLED => {
                let function = |[path, reason]: [_; 2]| Some(UncalledFunction { path, reason });
                self.uncalled = read_rows(table, function)?;
            }
            _ => self.tables.push(table),
        }
        Some(())
    }
}

fn read_rows<const N: usize, T, All: FromIterator<T>>(
    table: Table,
    read: impl Fn([String; N]) -> Option<T>,
) -> Option<All> {
    table.rows.into_iter().map(|row| read(row.try_into().ok()?)).collect()
}

fn unmutated_of_row([place, item, reason]: [String; 3]) -> Option<UnmutatedCode> {
    let (file, line) = place.rsplit_once(':')?;
    Some(UnmutatedCode { file: file.into(), line: line.parse().ok()?, item, reason })
}

fn settlement_of_row(row: [String; 7]) -> Option<(MutantId, Settlement)> {
    let [id, outcome, test, code, original, mutant, reason] = row;
    let settlement = match &*outcome {
        "witness" => Settlement::Witness { test, code, original, mutant },
        "same-code" => Settlement::SameCode { scope: reason },
        "open" => Settlement::Open { reason },
        _ => return None,
    };
    Some((MutantId(id), settlement))
}

fn row_of_access(access: &ItemAccess) -> [String; 5] {
    let cell = |place: &BytePlace| format!("{}@{}", place.file, place.offset);
    let (word, by) = match &access.way_in {
        WayIn::Direct(name) => ("direct", name.clone()),
        WayIn::Through(name) => ("through", name.clone()),
        WayIn::Trait { name, on_type } => ("trait", format!("{name} for {on_type}")),
        WayIn::Program => ("program", String::new()),
        WayIn::Unused => ("unused", String::new()),
        WayIn::Unknown => ("unknown", String::new()),
    };
    let uses = Vec::from_iter(access.uses.iter().map(cell));
    [cell(&access.place), access.label.clone(), word.into(), by, uses.join("\n")]
}

fn access_of_row([place, label, word, by, uses]: [String; 5]) -> Option<ItemAccess> {
    let read_place = |cell: &str| {
        let (file, offset) = cell.rsplit_once('@')?;
        Some(BytePlace { file: file.into(), offset: offset.parse().ok()? })
    };
    let way_in = match &*word {
        "direct" => WayIn::Direct(by),
        "through" => WayIn::Through(by),
        "trait" => {
            let (name, on_type) = by.split_once(" for ")?;
            WayIn::Trait { name: name.into(), on_type: on_type.into() }
        }
        "program" => WayIn::Program,
        "unused" => WayIn::Unused,
        _ => WayIn::Unknown,
    };
    let uses = uses.lines().map(read_place).collect::<Option<_>>()?;
    Some(ItemAccess { place: read_place(&place)?, label, way_in, uses })
}
