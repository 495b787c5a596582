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

            pub(crate) fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

features! {
    Text "text" "text" "its text and path hold the prompt's words",
    Distinct "distinct" "text" "it holds words of the prompt that its rivals lack",
    Coverage "coverage" "text" "few words of the first line are missing from it",
    Code "code" "text" "it holds what the prompt writes as code",
    Purpose "purpose" "text" "its opening comment matches",
    Message "message" "lines" "it holds a message that the prompt quotes",
    Window "window" "lines" "a few lines in a row hold several of the prompt's words",
    Pairs "pairs" "lines" "neighbouring words of the first line share a line in it",
    BestDefinition "best_definition" "definitions" "the code of one of its definitions matches",
    Definitions "definitions" "definitions" "several of its definitions match",
    DefinitionName "definition_name" "definitions" "the prompt holds the words of a definition's name",
    Defines "defines" "definitions" "it defines names in the prompt",
    Functions "functions" "definitions" "it has many functions that could match by chance",
    Path "path" "path" "its path holds words of the first line",
    Name "name" "path" "the prompt's words spell its name",
    ExactName "exact_name" "path" "the prompt writes its name as code",
    Folder "folder" "path" "the first line spells its folder's name",
    Front "front" "path" "it has its name from its folder",
    NamedPath "named_path" "paths and traces in the prompt" "the prompt gives its path",
    Frame "frame" "paths and traces in the prompt" "it is in the prompt's stack trace",
    Subjects "subjects" "commit subjects" "its commits' subjects hold the prompt's words",
    BestCommit "best_commit" "commit subjects" "a commit much like the prompt changed it",
    RecentCommits "recent_commits" "commit subjects" "recent commits like the prompt changed it",
    ChangedWith "changed_with" "files changed together" "it changes together with a matching test or page",
    Changes "changes" "recency" "it has had many commits that could match by chance",
    Lately "lately" "recency" "it has changed lately",
    LatelyMatching "lately_matching" "recency" "recency counts less where the text matches well",
    JustNow "just_now" "recency" "it has just changed, or is uncommitted",
    ImportedByMatch "imported_by_match" "imports and neighbours" "matching code imports it",
    ImportedByTest "imported_by_test" "imports and neighbours" "a matching test imports it",
    Twin "twin" "imports and neighbours" "a matching test or page has its name",
    Sibling "sibling" "imports and neighbours" "matching code is in its folder",
    Test "test" "roles" "it is a test",
    Example "example" "roles" "it is an example or a benchmark",
    Docs "docs" "roles" "it is documentation",
    Other "other" "roles" "it is configuration or data",
    Generated "generated" "roles" "it is generated or vendored",
    AsideMatching "aside_matching" "roles" "a match counts less outside the source",
    AsideSize "aside_size" "roles" "a long file outside the source matches by chance",
    Changelog "changelog" "roles" "it is a list of changes",
    Declarations "declarations" "roles" "it only declares",
    Unparsed "unparsed" "roles" "it is code whose definitions are not known",
    WantedTest "wanted_test" "roles" "it is a test, and the prompt speaks of tests",
    AskedTest "asked_test" "roles" "it is a test, and the prompt is about one",
    WantedDocs "wanted_docs" "roles" "it is documentation, and the prompt speaks of that",
    WantedOther "wanted_other" "roles" "it is an example or configuration, and the prompt speaks of that",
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
