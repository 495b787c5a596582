//! The fitted model. `run-rank fit --write` makes this file.

use super::model::Model;

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "a weight may come out near one by chance")]
pub const FITTED: Model = Model {
    weights: [
        [ 0.98,  0.87], // text
        [ 1.21,  1.10], // distinct
        [ 1.06,  0.57], // coverage
        [ 0.93,  1.06], // code
        [ 0.17,  0.32], // purpose
        [ 0.82,  1.00], // message
        [ 0.99,  0.74], // window
        [ 0.86,  0.83], // pairs
        [ 0.79,  1.08], // best_definition
        [ 0.54,  0.75], // definitions
        [ 0.16,  0.42], // definition_name
        [ 0.88,  0.67], // defines
        [-0.61, -0.16], // functions
        [ 1.15,  0.87], // path
        [ 0.72,  0.81], // name
        [ 0.58,  0.67], // exact_name
        [ 0.75,  1.06], // folder
        [-0.31, -0.65], // front
        [ 1.95,  1.74], // named_path
        [ 0.95,  1.08], // frame
        [ 0.72,  0.66], // subjects
        [ 0.73,  1.05], // best_commit
        [ 0.80,  0.22], // recent_commits
        [ 0.53,  0.61], // changed_with
        [-0.25, -1.03], // changes
        [ 1.90,  1.61], // lately
        [-1.30, -1.25], // lately_matching
        [ 0.41,  0.70], // just_now
        [ 0.58,  0.71], // imported_by_match
        [ 0.34,  0.55], // imported_by_test
        [ 0.29,  0.53], // twin
        [ 0.18,  0.36], // sibling
        [-2.08, -2.10], // test
        [-0.20, -0.27], // example
        [-0.17, -0.41], // docs
        [ 0.05,  0.00], // other
        [-2.11, -2.16], // generated
        [-0.55, -1.02], // aside_matching
        [-1.20, -1.52], // aside_size
        [-1.70, -1.54], // changelog
        [-1.09, -1.00], // declarations
        [ 0.84,  0.69], // unparsed
        [ 0.11, -0.25], // wanted_test
        [ 0.48,  0.15], // asked_test
        [ 0.92,  0.64], // wanted_docs
        [ 0.15,  0.13], // wanted_other
    ],
    signs: [
        -0.85, // bias
         0.63, // share
         0.72, // strength
         0.48, // exact
         0.20, // telling_words
        -1.60, // chatter
        -1.21, // unknown
        -0.13, // length
    ],
};
