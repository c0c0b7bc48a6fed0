//! The database that a query runs in. It holds one table, and the query can only read it.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode};

use super::collation::{self, Order, Trouble};
use super::column::Column;
use super::functions;
use super::query::{quoted, with_any_separator, with_collated_extremes};
use super::result::Table;
use super::rows::Rows;

const TIME_LIMIT: Duration = Duration::from_secs(10);
/// SQLite has one such limit for the whole process. The store stays far below it.
pub const MEMORY_LIMIT: usize = 256_000_000;
/// The table, and each sort, goes to a temporary file once it outgrows this.
const CACHE_KIB: usize = 40_000;
const ONLY_READS: &str = "--sql runs one SELECT, which can only read";

pub struct Sandbox(Connection);

impl Sandbox {
    pub fn new() -> Result<Self> {
        // An empty name gives a private database whose file, if it needs one, has no name.
        let connection = Connection::open("")?;
        connection.execute_batch(&format!(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA cache_size = -{CACHE_KIB};
             PRAGMA hard_heap_limit = {MEMORY_LIMIT};"
        ))?;
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        // Otherwise a misspelt name in double quotes would be read as a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        functions::add(&connection)?;
        Ok(Self(connection))
    }

    /// Whether the query compiles against these columns, and only reads.
    pub fn check(&mut self, query: &str, columns: &[Column]) -> Result<()> {
        self.create(columns)?;
        self.0.authorizer(Some(only_reads))?;
        let reads = self.0.prepare(query).map(|it| it.readonly() && it.column_count() > 0);
        self.0.authorizer(None::<fn(AuthContext) -> Authorization>)?;
        ensure!(reads.map_err(explained)?, ONLY_READS);
        Ok(())
    }

    fn create(&self, columns: &[Column]) -> Result<()> {
        let mut declared = Vec::new();
        for (at, column) in columns.iter().enumerate() {
            let mut declaration = format!("{} {}", quoted(&column.name), column.affinity());
            if column.is_ordered {
                // Its order is known only once all its values are.
                collation::define(&self.0, &collation_name(at), None, &Trouble::default())?;
                declaration += &format!(" COLLATE {}", collation_name(at));
            }
            declared.push(declaration);
        }
        self.0.execute("DROP TABLE IF EXISTS rows", [])?;
        self.0.execute(&format!("CREATE TABLE rows ({})", declared.join(", ")), [])?;
        Ok(())
    }

    /// Fills the table anew.
    pub fn load(&mut self, rows: &mut dyn Rows, columns: &mut [Column]) -> Result<()> {
        self.create(columns)?;
        columns.iter_mut().for_each(Column::restart);
        let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        let transaction = self.0.transaction()?;
        let places = vec!["?"; names.len()].join(", ");
        let insert =
            RefCell::new(transaction.prepare(&format!("INSERT INTO rows VALUES ({places})"))?);
        let mut bound = Ok(());
        let mut bind = |at: usize, text: &str| {
            let value = columns[at].value(text);
            if let Err(error) = insert.borrow_mut().raw_bind_parameter(at + 1, value) {
                bound = Err(explained(error));
            }
        };
        rows.scan(&names, &mut bind, &mut || {
            let mut insert = insert.borrow_mut();
            insert.raw_execute().map_err(explained).context("cannot fill the table")?;
            insert.clear_bindings();
            Ok(ControlFlow::Continue(()))
        })?;
        drop(insert);
        transaction.commit()?;
        bound
    }

    /// Runs a query that passed [`Self::check`], and keeps about `budget` tokens of its result.
    /// `orders` has the order of each column that has one.
    pub fn run(
        self,
        mut query: String,
        orders: &[(usize, &str, Order)],
        budget: usize,
    ) -> Result<Table> {
        let (trouble, mut added) = (Trouble::default(), Vec::new());
        for &(at, name, order) in orders {
            collation::define(&self.0, &collation_name(at), Some(order), &trouble)?;
            let collate = format!(" COLLATE {}", collation_name(at));
            query = with_collated_extremes(&with_any_separator(&query, name), name, &collate);
            added.push(collate);
        }
        let mut table = self.run_in_time(query, budget)?;
        if let Some(trouble) = trouble.get() {
            bail!("{trouble}");
        }
        for name in &mut table.header {
            *name = added.iter().fold(std::mem::take(name), |name, added| name.replace(added, ""));
        }
        Ok(table)
    }

    fn run_in_time(mut self, query: String, budget: usize) -> Result<Table> {
        self.0.authorizer(Some(only_reads))?;
        // SQLite heeds an interrupt only between its steps, and one step can take minutes. So the
        // query has a thread, which we need not wait for.
        let (interrupt, (sender, receiver)) = (self.0.get_interrupt_handle(), mpsc::channel());
        thread::Builder::new().spawn(move || {
            let table = self.0.prepare(&query).and_then(|mut it| Table::read(&mut it, budget));
            let _ = sender.send(table);
        })?;
        match receiver.recv_timeout(TIME_LIMIT) {
            Ok(table) => table.map_err(explained),
            Err(RecvTimeoutError::Timeout) => {
                interrupt.interrupt();
                bail!("the query was stopped at the limit of {} seconds", TIME_LIMIT.as_secs())
            }
            Err(RecvTimeoutError::Disconnected) => bail!("internal error in the query"),
        }
    }
}

fn collation_name(column: usize) -> String {
    format!("column_{column}_order")
}

fn only_reads(context: AuthContext) -> Authorization {
    match context.action {
        // The schema has only the columns in use, and would mislead. The refusal lists them all.
        AuthAction::Read { table_name, .. }
            if table_name.starts_with("sqlite_") || table_name.starts_with("pragma_") =>
        {
            Authorization::Deny
        }
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

fn explained(error: rusqlite::Error) -> Error {
    let code = match &error {
        rusqlite::Error::SqlInputError { error, .. } => Some(error.code),
        other => other.sqlite_error_code(),
    };
    match (error, code) {
        (_, Some(ErrorCode::OutOfMemory | ErrorCode::TooBig)) => {
            anyhow!("the query was stopped at the limit of {} MB", MEMORY_LIMIT / 1_000_000)
        }
        (rusqlite::Error::MultipleStatement, _)
        | (_, Some(ErrorCode::AuthorizationForStatementDenied)) => anyhow!(ONLY_READS),
        (rusqlite::Error::SqlInputError { msg, .. }, _) if msg.ends_with("syntax error") => {
            anyhow!("{msg} (a column that is named like an SQL keyword needs double quotes)")
        }
        (rusqlite::Error::SqlInputError { msg, .. }, _) => anyhow!(msg),
        (other, _) => anyhow!(other.to_string()),
    }
}
