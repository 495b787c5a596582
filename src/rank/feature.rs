//! The features: each is one kind of evidence for a file, mostly from 0 to 1.

macro_rules! features {
    ($($variant:ident $name:literal $group:literal $meaning:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature {
            $(#[doc = $meaning] $variant,)*
        }

        impl Feature {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The features of a group are left out together in an ablation.
            pub fn group(self) -> &'static str {
                match self { $(Self::$variant => $group,)* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

features! {
    Text "text" "text" "its text and path hold the prompt's words",
    Title "title" "text" "it holds the words of the prompt's first line",
    Prose "prose" "text" "x",
    Coverage "coverage" "text" "few words of the first line are missing from it",
    Distinct "distinct" "text" "x",
    Window "window" "text" "x",
    BodyPairs "body_pairs" "text" "x",
    TopDefs "top_defs" "text" "x",
    Folder "folder" "text" "x",
    Siblings "siblings" "text" "x",
    Stub "stub" "text" "x",
    Changelog "changelog" "text" "x",
    Callables "callables" "text" "x",
    Front "front" "text" "x",
    NameFlat "name_flat" "text" "x",
    DefinesCall "defines_call" "text" "x",
    DefinesType "defines_type" "text" "x",
    Depth "depth" "text" "x",
    Links "links" "text" "x",
    Message "message" "text" "x",
    InCode "in_code" "text" "x",
    InRemarks "in_remarks" "text" "x",
    Ticked "ticked" "text" "x",
    InBlocks "in_blocks" "text" "x",
    ChangedWithTest "changed_with_test" "text" "x",
    ImportedByDefiner "imported_by_definer" "text" "x",
    DefinesData "defines_data" "text" "x",
    DefinesCase "defines_case" "text" "x",
    NameInBody "name_in_body" "text" "x",
    FolderInTitle "folder_in_title" "text" "x",
    Helper "helper" "text" "x",
    Tooling "tooling" "text" "x",
    Rare "rare" "text" "x",
    DefCode "def_code" "text" "x",
    DefinesSum "defines_sum" "text" "x",
    NoHistory "no_history" "text" "x",
    FrameAny "frame_any" "text" "x",
    TitleCode "title_code" "text" "x",
    SubjectsTitle "subjects_title" "text" "x",
    TwinFolder "twin_folder" "text" "x",
    Lang "lang" "text" "x",
    Density "density" "text" "x",
    Compounds "compounds" "text" "it uses the prompt's identifiers",
    Purpose "purpose" "text" "its opening comment matches",
    Path "path" "path" "its path holds the prompt's words",
    FileName "file_name" "path" "the prompt holds the words of its name",
    NameInTitle "name_in_title" "path" "the first line spells its name",
    DefinedWords "defined_words" "definitions" "the names that it defines hold the prompt's words",
    BestDefinition "best_definition" "definitions" "one of its definitions matches",
    BestForTitle "best_for_title" "definitions" "one of its definitions matches the first line",
    DefinitionName "definition_name" "definitions" "the prompt holds the words of a definition's name",
    BestLine "best_line" "lines" "one line holds several of the prompt's words",
    BestTitleLine "best_title_line" "lines" "one line holds several words of the first line",
    Pairs "pairs" "lines" "neighbouring words of the first line share a line in it",
    Defines "defines" "exact names" "it defines names in the prompt",
    DefinesTitle "defines_title" "exact names" "it defines a name in the first line",
    DefinesMember "defines_member" "exact names" "it defines a member and its type, both in the prompt",
    NamedPath "named_path" "mentions" "the prompt gives its path",
    NamedModule "named_module" "mentions" "the prompt gives its module",
    Frame "frame" "mentions" "it is in the prompt's stack trace",
    Subjects "subjects" "commit subjects" "its commits' subjects hold the prompt's words",
    SimilarCommits "similar_commits" "commit subjects" "commits like the prompt changed it",
    BestCommit "best_commit" "commit subjects" "a commit much like the prompt changed it",
    ChangedWith "changed_with" "changed together" "it changes together with other matching files",
    Changes "changes" "recency" "it changes often",
    Lately "lately" "recency" "it has changed lately",
    JustNow "just_now" "recency" "it has just changed, or is uncommitted",
    ImportedByMatch "imported_by_match" "imports" "matching code imports it",
    ImportsMatch "imports_match" "imports" "it imports matching code",
    ImportedByTest "imported_by_test" "imports" "a matching test imports it",
    Reexported "reexported" "imports" "a matching hub re-exports it",
    Hub "hub" "imports" "it mostly re-exports",
    Importers "importers" "imports" "many files import it",
    Twin "twin" "twins" "a matching test or page has its name",
    Size "size" "size" "its size",
    Test "test" "roles" "it is a test",
    Example "example" "roles" "it is an example or a benchmark",
    Docs "docs" "roles" "it is documentation",
    Other "other" "roles" "it is configuration or data",
    Generated "generated" "roles" "it is generated or vendored",
    WantedTest "wanted_test" "roles" "it is a test, and the prompt speaks of tests",
    WantedDocs "wanted_docs" "roles" "it is documentation, and the prompt speaks of that",
}

pub const FEATURES: usize = Feature::ALL.len();

/// A value for each feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Values(pub [f32; FEATURES]);

impl Default for Values {
    fn default() -> Self {
        Self([0.0; FEATURES])
    }
}

impl std::ops::Index<Feature> for Values {
    type Output = f32;

    fn index(&self, feature: Feature) -> &f32 {
        &self.0[feature as usize]
    }
}

impl std::ops::IndexMut<Feature> for Values {
    fn index_mut(&mut self, feature: Feature) -> &mut f32 {
        &mut self.0[feature as usize]
    }
}
