//! Reading an output of any size in bounded memory.
//!
//! A small output is held whole. Of a large one the two ends are held, and the middle is sifted:
//! a line stays if no line like it has been seen yet, and otherwise adds to that line's weight.

use std::io::{self, Read};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::scan::{self, Alarm};
use crate::output::terminal;

const CHUNK_BYTES: usize = 256 << 10;

/// What the middle may keep for each of its classes of line, so that none crowds out another.
const CLASS_BYTES: usize = 256 << 10;

/// The most lines that are held whole at each end.
const END_LINES: usize = 20_000;

const MAX_LINE_BYTES: usize = 1000;

const MAX_SHAPES: usize = 14_000;

/// How many lines after a new error are kept for its sake, such as its stack trace.
const TRAILING_LINES: usize = 20;

pub struct Input {
    /// The output as printed or, if it was sifted, its start.
    pub raw: String,
    pub sifted: Option<Sifted>,
}

/// What is left of a large output, free of terminal noise.
pub struct Sifted {
    pub text: String,
    /// For each line of the start and the middle, how many lines it stands for.
    pub weights: Vec<usize>,
    /// The lines of the whole output.
    pub lines: usize,
}

/// Reads all of `output`, and keeps at least `head_bytes` of it as printed.
pub fn read(mut output: impl Read, head_bytes: usize, never_drop: &[String]) -> io::Result<Input> {
    let whole_bytes = head_bytes.max(3 * CHUNK_BYTES);
    let mut held = Vec::with_capacity(32 << 10);
    if fill(&mut output, &mut held, whole_bytes)? {
        let raw = String::from_utf8(held)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        return Ok(Input { raw, sifted: None });
    }
    let raw = String::from_utf8_lossy(&held[..char_start(&held, head_bytes)]).into_owned();
    let mut sieve = Sieve::new(never_drop);
    let head = take_chunk(&mut held, never_drop);
    let cut = line_ends(&head).nth(END_LINES).unwrap_or(head.len());
    sieve.keep(&head[..cut]);
    sieve.sift(&head[cut..]);
    while !fill(&mut output, &mut held, 2 * CHUNK_BYTES)? {
        sieve.sift(&take_chunk(&mut held, never_drop));
    }
    let tail = String::from_utf8_lossy(&held);
    let tail = terminal::clean(&tail, never_drop);
    let tail = tail.trim_end();
    let cut = line_ends(tail).nth_back(END_LINES).unwrap_or(0);
    sieve.sift(&tail[..cut]);
    sieve.keep(&tail[cut..]);
    let sifted = Some(sieve.kept);
    Ok(Input { raw, sifted })
}

fn line_ends(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)
}

/// Reads until `buffer` has `bytes`. True if the output ended first.
fn fill(output: &mut impl Read, buffer: &mut Vec<u8>, bytes: usize) -> io::Result<bool> {
    let wanted = bytes.saturating_sub(buffer.len());
    Ok(output.take(wanted as u64).read_to_end(buffer)? < wanted)
}

/// Removes about a chunk of whole lines from the front of `held`, and cleans them.
fn take_chunk(held: &mut Vec<u8>, never_drop: &[String]) -> String {
    let line_end = memchr::memrchr(b'\n', &held[..CHUNK_BYTES]).map(|last| last + 1);
    let end = line_end.unwrap_or_else(|| char_start(held, CHUNK_BYTES));
    let chunk = match simdutf8::basic::from_utf8(&held[..end]) {
        Ok(chunk) => chunk.into(),
        Err(_) => String::from_utf8_lossy(&held[..end]),
    };
    let chunk = terminal::clean(&chunk, never_drop).into_owned();
    held.drain(..end);
    chunk
}

/// The start of the character that holds byte `at`.
fn char_start(bytes: &[u8], at: usize) -> usize {
    let is_start = |&at: &usize| bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
    (at.saturating_sub(3)..=at).rfind(is_start).unwrap_or(at)
}

struct Sieve<'a> {
    never_drop: &'a [String],
    kept: Sifted,
    /// The kept line that stands for each template.
    seen: FxHashMap<u64, usize>,
    /// The same for lines with their digits masked, which is much quicker to work out.
    shapes: FxHashMap<u64, usize>,
    /// The bytes left for calm lines, warnings, errors and protected lines.
    room: [usize; 4],
    trailing: usize,
}

impl<'a> Sieve<'a> {
    fn new(never_drop: &'a [String]) -> Self {
        Self {
            never_drop,
            kept: Sifted {
                text: String::new(),
                weights: Vec::new(),
                lines: 0,
            },
            seen: FxHashMap::default(),
            shapes: FxHashMap::default(),
            room: [CLASS_BYTES; 4],
            trailing: 0,
        }
    }

    fn keep(&mut self, text: &str) {
        for line in text.lines() {
            self.kept.lines += 1;
            self.push(line);
        }
    }

    fn push(&mut self, line: &str) {
        self.kept.text.extend([line, "\n"]);
        self.kept.weights.push(1);
    }

    fn sift(&mut self, text: &str) {
        let masked = scan::mask_digits(text);
        let mut start = 0;
        let is_cut = !text.is_empty() && !text.ends_with('\n');
        for end in line_ends(text).chain(is_cut.then_some(text.len())) {
            let range = std::mem::replace(&mut start, end)..end;
            let shape = xxh3_64(&masked[range.clone()]);
            let line = text[range].trim_ascii_end();
            self.kept.lines += 1;
            let is_protected = crate::output::is_protected(line, self.never_drop);
            let is_trailing = self.trailing > 0;
            self.trailing = self.trailing.saturating_sub(1);
            if let Some(&like) = self.shapes.get(&shape).filter(|_| !is_protected) {
                self.kept.weights[like] += 1;
                continue;
            }
            let template = scan::template(line);
            if let Some(&like) = self.seen.get(&template).filter(|_| !is_protected) {
                self.kept.weights[like] += 1;
                if self.shapes.len() < MAX_SHAPES {
                    self.shapes.insert(shape, like);
                }
                continue;
            }
            let alarm = scan::severity(line);
            let class = match alarm {
                _ if is_protected => 3,
                Alarm::None if is_trailing => Alarm::Warning as usize,
                _ => alarm as usize,
            };
            let limit = if is_protected {
                CLASS_BYTES
            } else {
                MAX_LINE_BYTES
            };
            // The extra bytes bound the number of lines, however short they are.
            if let Some(room) = self.room[class].checked_sub(line.len().min(limit) + 16) {
                self.room[class] = room;
                self.seen.insert(template, self.kept.weights.len());
                self.push(&scan::clip(line, limit));
                if alarm == Alarm::Error {
                    self.trailing = TRAILING_LINES;
                }
            }
        }
    }
}
