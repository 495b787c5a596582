//! The fitted model. `run-rank fit --write` makes this file.

use super::model::Model;

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "a weight may come out near one by chance")]
pub const FITTED: Model = Model {
    weights: [
        [ 2.08,  0.50], // text
        [ 0.27,  0.69], // title
        [ 1.34,  0.89], // prose
[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],[0.0,0.0],
        [ 0.37,  0.37], // coverage
        [-0.17, -0.43], // density
        [ 0.47,  0.33], // compounds
        [ 0.34,  0.44], // purpose
        [ 1.11,  1.23], // path
        [-0.36, -0.01], // file_name
        [ 0.82,  0.41], // name_in_title
        [-0.17,  0.13], // defined_words
        [ 0.94,  1.62], // best_definition
        [-0.03,  0.86], // best_for_title
        [ 0.33,  0.85], // definition_name
        [ 0.90,  0.72], // best_line
        [-0.59, -1.15], // best_title_line
        [ 0.80,  1.01], // pairs
        [ 0.91,  0.86], // defines
        [ 0.08, -0.43], // defines_title
        [ 0.60,  0.10], // defines_member
        [ 3.16,  2.82], // named_path
        [-0.24, -0.56], // named_module
        [ 1.80,  1.93], // frame
        [ 0.78,  0.59], // subjects
        [ 0.82, -0.19], // similar_commits
        [ 0.52,  0.96], // best_commit
        [-0.01,  0.63], // changed_with
        [-0.32, -1.68], // changes
        [ 0.86,  0.31], // lately
        [ 0.55,  0.78], // just_now
        [ 0.42,  0.52], // imported_by_match
        [ 0.11,  0.04], // imports_match
        [-0.21,  0.42], // imported_by_test
        [ 0.49,  0.16], // reexported
        [-0.63, -0.97], // hub
        [-0.71, -0.27], // importers
        [ 0.88,  0.74], // twin
        [ 0.40,  0.61], // size
        [-3.38, -3.89], // test
        [-1.08, -1.76], // example
        [-1.90, -2.67], // docs
        [-0.70, -0.93], // other
        [-0.56, -0.73], // generated
        [-0.03, -0.81], // wanted_test
        [ 0.54,  0.10], // wanted_docs
    ],
    signs: [
        -0.30, // bias
         0.68, // share
         0.78, // strength
        -0.25, // fit
         0.25, // definition
         0.15, // exact
         0.02, // telling_words
        -1.97, // chatter
        -1.52, // unknown
         0.28, // length
    ],
};
