//! The catalog: the one index file that a refresh replaces. It lists the project's files, says
//! where each one's record is, and names the other parts by their checksums.

use std::path::Path;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};

use super::graph::Graph;
use super::history::History;
use super::segment::Segment;
use super::table::{Table, Writer};
use super::walk::Tree;

pub(super) const FILE_NAME: &str = "catalog";

pub(super) const SUMMARY: usize = 0;
pub(super) const ENTRIES: usize = 1;
pub(super) const ROLES: usize = 2;
/// From the documents of each segment, and from the history's slots, to files.
pub(super) const FILES_OF_SEGMENT: [usize; 2] = [3, 4];
pub(super) const FILES_OF_SLOTS: usize = 5;
pub(super) const PATHS: usize = 6;
pub(super) const LINKS: usize = 8;
pub(super) const IMPORTERS: usize = 10;
/// The stamps of files whose content ruled them out, so that they are not read again.
pub(super) const REFUSED: usize = 12;
pub(super) const IGNORE_FILES: usize = 13;
pub(super) const FOLDER_STAMPS: usize = 14;
pub(super) const FOLDERS: usize = 15;

pub(super) const NONE: u32 = u32::MAX;

/// With no more folders than this, a hook can afford to look at each for news.
const MAX_WATCHED_FOLDERS: usize = 100;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Summary {
    pub segments: [u64; 2],
    pub history: u64,
    /// A digest of the commit that the history starts from.
    pub head: u64,
    /// [`super::git::position`] when the refresh began.
    pub position: u64,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub stamp: u64,
    pub size: u64,
    pub document: u32,
    pub slot: u32,
    pub segment: u32,
    pub uncommitted: u32,
}

/// A catalog on its way to the disk. Files are numbered in the order of their paths.
#[derive(Debug, Default)]
pub(super) struct Draft<'a> {
    pub paths: Vec<&'a str>,
    pub entries: Vec<Entry>,
    pub roles: Vec<u8>,
    pub refused: Vec<u64>,
}

pub(super) fn watched(tree: &Tree) -> &[(String, u64)] {
    match tree.folders.len() {
        ..=MAX_WATCHED_FOLDERS => &tree.folders,
        _ => &[],
    }
}

impl Draft<'_> {
    pub(super) fn write(
        mut self,
        folder: &Path,
        summary: Summary,
        (segments, history): (&[&Segment; 2], &History),
        tree: &Tree,
        graph: &Graph,
    ) -> Result<Table> {
        let mut files = segments.map(|segment| vec![NONE; segment.documents()]);
        for (entry, file) in self.entries.iter_mut().zip(0..) {
            files[entry.segment as usize][entry.document as usize] = file;
            entry.slot = NONE;
        }
        let mut slots = Vec::new();
        for path in history.paths() {
            let file = self.paths.binary_search(&path).ok();
            file.inspect(|&file| self.entries[file].slot = slots.len() as u32);
            slots.push(file.map_or(NONE, |file| file as u32));
        }
        self.refused.sort_unstable();
        let stamps: Vec<u64> = watched(tree).iter().map(|folder| folder.1).collect();

        let mut writer = Writer::new(folder)?;
        writer.section(&[summary])?;
        writer.section(&self.entries)?;
        writer.section(&self.roles)?;
        writer.section(&files[0])?;
        writer.section(&files[1])?;
        writer.section(&slots)?;
        writer.lists::<u8>(&self.paths)?;
        writer.lists(&graph.links)?;
        writer.lists(graph.importers())?;
        writer.section(&self.refused)?;
        writer.section(&tree.ignore_files)?;
        writer.section(&stamps)?;
        writer.lists::<u8>(watched(tree).iter().map(|folder| &folder.0))?;
        writer.finish(|_| folder.join(FILE_NAME))
    }
}
