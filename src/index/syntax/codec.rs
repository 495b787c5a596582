//! [`Parsed`] as compact bytes, so that an index can keep it from one build to the next. The
//! file that holds them carries the version.

use super::{Definition, Import, Kind, Parsed, Reference, Takes};

impl Parsed {
    /// Appends the bytes to `out`.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let mut out = Writer(out);
        out.text(&self.purpose);
        out.text(&self.package);
        out.flags([self.has_errors, self.abandoned]);
        out.list(&self.definitions, |out, definition| {
            out.text(&definition.name);
            out.text(&definition.scope);
            out.0.push(definition.kind as u8);
            out.number(definition.parent.map_or(0, |parent| parent + 1));
            out.number(definition.line);
            out.number(definition.start);
            out.number(definition.end);
            out.flags([definition.exported, definition.local, definition.has_errors]);
        });
        out.list(&self.imports, |out, import| {
            out.text(&import.module);
            out.text(match &import.takes {
                Takes::Module => "",
                Takes::All => "*",
                Takes::Name(name) => name,
            });
            out.text(&import.local);
            out.list(&import.members, |out, member| out.text(member));
            out.number(import.line);
            out.flags([import.reexport]);
        });
        out.list(&self.references, |out, reference| {
            out.text(&reference.name);
            out.number(reference.count);
        });
    }

    /// `None` for damaged bytes.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let mut input = Reader(bytes);
        let (purpose, package) = (input.text()?, input.text()?);
        let [has_errors, abandoned] = input.flags()?;
        let parsed = Self {
            purpose,
            package,
            definitions: input.list(Reader::definition)?,
            imports: input.list(Reader::import)?,
            references: input.list(|input| {
                Some(Reference {
                    name: input.text()?,
                    count: input.number()?,
                })
            })?,
            has_errors,
            abandoned,
        };
        let parents_come_first = (parsed.definitions.iter().zip(0..))
            .all(|(definition, at)| definition.parent.is_none_or(|parent| parent < at));
        parents_come_first.then_some(parsed)
    }
}

struct Writer<'a>(&'a mut Vec<u8>);

impl Writer<'_> {
    /// Seven bits to a byte, lowest first.
    fn number(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    fn flags<const N: usize>(&mut self, flags: [bool; N]) {
        let bits = flags.iter().rev();
        (self.0).push(bits.fold(0, |byte, &flag| byte << 1 | u8::from(flag)));
    }

    fn text(&mut self, text: &str) {
        self.number(text.len() as u32);
        self.0.extend_from_slice(text.as_bytes());
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.number(items.len() as u32);
        for item in items {
            write(self, item);
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn number(&mut self) -> Option<u32> {
        let mut number = 0;
        for shift in (0..32).step_by(7) {
            let byte = self.byte()?;
            number |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn flags<const N: usize>(&mut self) -> Option<[bool; N]> {
        let byte = self.byte()?;
        Some(std::array::from_fn(|bit| byte >> bit & 1 == 1))
    }

    fn text(&mut self) -> Option<String> {
        let length = self.number()? as usize;
        Some(str::from_utf8(self.0.split_off(..length)?).ok()?.to_owned())
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let length = self.number()? as usize;
        let mut items = Vec::with_capacity(length.min(self.0.len()));
        for _ in 0..length {
            items.push(read(self)?);
        }
        Some(items)
    }

    fn definition(&mut self) -> Option<Definition> {
        let (name, scope) = (self.text()?, self.text()?);
        let kind = Kind::from_code(self.byte()?)?;
        let parent = self.number()?.checked_sub(1);
        let (line, start, end) = (self.number()?, self.number()?, self.number()?);
        let [exported, local, has_errors] = self.flags()?;
        Some(Definition {
            name,
            scope,
            kind,
            parent,
            line,
            start,
            end,
            exported,
            local,
            has_errors,
        })
    }

    fn import(&mut self) -> Option<Import> {
        Some(Import {
            module: self.text()?,
            takes: match self.text()? {
                name if name.is_empty() => Takes::Module,
                name if name == "*" => Takes::All,
                name => Takes::Name(name),
            },
            local: self.text()?,
            members: self.list(Self::text)?,
            line: self.number()?,
            reexport: self.flags::<1>()?[0],
        })
    }
}
