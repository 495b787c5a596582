//! The weights.

use super::model::Model;

pub const FITTED: Model = Model {
    weights: [
        [3.0, 3.0],   // text
        [1.0, 1.0],   // title
        [0.0, 0.0],   // prose
        [0.0, 0.0],   // coverage
        [0.0, 0.0],   // density
        [0.0, 0.0],   // compounds
        [0.0, 0.0],   // purpose
        [1.0, 1.0],   // path
        [1.0, 1.0],   // file_name
        [0.0, 0.0],   // name_in_title
        [0.0, 0.0],   // defined_words
        [3.0, 3.0],   // best_definition
        [0.0, 0.0],   // best_for_title
        [0.0, 0.0],   // definition_name
        [0.0, 0.0],   // best_line
        [0.0, 0.0],   // best_title_line
        [0.0, 0.0],   // pairs
        [1.0, 1.0],   // defines
        [0.0, 0.0],   // defines_title
        [0.0, 0.0],   // defines_member
        [4.0, 4.0],   // named_path
        [1.0, 1.0],   // named_module
        [2.0, 2.0],   // frame
        [1.0, 1.0],   // subjects
        [1.0, 1.0],   // similar_commits
        [0.0, 0.0],   // best_commit
        [0.0, 0.0],   // changed_with
        [0.0, 0.0],   // changes
        [1.0, 1.0],   // lately
        [0.0, 0.0],   // just_now
        [0.0, 0.0],   // imported_by_match
        [0.0, 0.0],   // imports_match
        [0.0, 0.0],   // imported_by_test
        [0.0, 0.0],   // reexported
        [0.0, 0.0],   // hub
        [0.0, 0.0],   // importers
        [0.0, 0.0],   // twin
        [1.0, 1.0],   // size
        [-3.0, -3.0], // test
        [-3.0, -3.0], // example
        [-3.0, -3.0], // docs
        [-3.0, -3.0], // other
        [-5.0, -5.0], // generated
        [0.0, 0.0],   // wanted_test
        [0.0, 0.0],   // wanted_docs
    ],
    signs: [-1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, -2.0, 0.0],
};
