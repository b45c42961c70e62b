//! The points on which problem formats differ. A loader sets them, and other code reads them, so
//! that nothing outside `format/` needs to know which format a problem came in.

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Whether juror may add cases to the problem, export it, and suggest keys for `problem.toml`.
    pub is_editable: bool,
    /// Whether each answer file is itself a right output. Otherwise only the checker can read it.
    pub answers_are_outputs: bool,
    /// Whether a checker may be given `/dev/fd/3` and the like, which is quicker than real files.
    pub checker_takes_descriptors: bool,
    /// Whether what a Kattis checker prints is for the judges alone.
    pub checker_output_is_private: bool,
    /// Whether it is a judge error for a Kattis checker to reject an output and also write a score.
    pub forbids_score_on_rejection: bool,
    /// Whether `check` applies the scoring, which can turn an accepted output into a wrong one.
    pub check_applies_scoring: bool,
    /// Whether a solution or a validator that is a folder can read all its files when it runs.
    pub programs_see_their_folder: bool,
    /// Whether what generators and the reference solution print is kept byte for byte.
    pub keeps_generated_bytes: bool,
    /// Whether `gen` writes generated cases to the problem's folder. If not, they are only draws,
    /// and may repeat.
    pub stores_generated_cases: bool,
    /// Whether a generated case on disk is used only if it has a checksum to show that it is current.
    pub stored_cases_need_checksums: bool,
    /// Whether white space at the ends of lines is removed from an output before it is checked.
    pub trims_outputs: bool,
}

impl Policy {
    /// For juror's own format, a plain folder of cases, and a problem made in memory.
    pub const NATIVE: Self = Self {
        is_editable: true,
        answers_are_outputs: true,
        checker_takes_descriptors: true,
        checker_output_is_private: false,
        forbids_score_on_rejection: false,
        check_applies_scoring: false,
        programs_see_their_folder: false,
        keeps_generated_bytes: false,
        stores_generated_cases: true,
        stored_cases_need_checksums: false,
        trims_outputs: false,
    };

    /// For Kattis and Polygon packages.
    pub(super) const PACKAGE: Self = Self {
        is_editable: false,
        answers_are_outputs: false,
        checker_takes_descriptors: false,
        checker_output_is_private: true,
        forbids_score_on_rejection: true,
        check_applies_scoring: true,
        programs_see_their_folder: true,
        keeps_generated_bytes: false,
        stores_generated_cases: true,
        stored_cases_need_checksums: false,
        trims_outputs: false,
    };

    pub(super) const TESTCASE_AC: Self = Self {
        answers_are_outputs: true,
        keeps_generated_bytes: true,
        stores_generated_cases: false,
        trims_outputs: true,
        ..Self::PACKAGE
    };

    pub(super) const LIBRARY_CHECKER: Self = Self {
        answers_are_outputs: true,
        keeps_generated_bytes: true,
        stored_cases_need_checksums: true,
        ..Self::PACKAGE
    };
}
