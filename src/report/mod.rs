//! Views. A report is described once as a [`Page`], and drawn for the terminal or as HTML.
//!
//! ```text
//! let section = Section::new("Cost").text("By arm.").chart(chart).table(table).note("Modelled.");
//! let page = Page::new("tare bench", "12 runs").section(section);
//! page.terminal(width);  page.html()
//! ```
//!
//! Every string in a page is data: both renderers escape it.

pub mod budget;
mod chart;
mod html;
mod page;
pub mod replay;
pub mod rot;
pub mod savings;
pub mod server;
mod source;
mod terminal;
pub mod tune;
pub mod usage;

pub use chart::{Chart, Point, Series, Shape};
pub use page::{Figure, Page, Section, Table};
pub use terminal::terminal_width;
