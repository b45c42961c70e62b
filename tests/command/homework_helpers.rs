//! Which version of a helper goes with a program of a homework.

use crate::doubtful_programs::{MAIN, util};
use crate::late_work::FLAT;
use crate::project::{Project, needs};
use crate::zips::zip;

#[test]
fn a_program_stays_on_time_while_its_main_file_and_result_are_unchanged() {
    needs!("python3");
    let project = Project::homework(&format!("{FLAT}\nscoring = 'last'"));
    let square = "import util\nprint(util.double(int(input())) ** 2 // 4)\n";
    let (helper, longer) = (util(2), util(2) + "LIMIT = 9\n");
    let on_time = [
        ("deltaalpha_11_901_q1.py", MAIN),
        ("deltaalpha_11_902_util.py", &helper),
    ];
    project.write("first.zip", zip(on_time));
    let changed = format!("{MAIN}pass\n");
    for (main, helper, expected) in [
        (None, &longer, "30 56 = 86"),
        (Some(MAIN), &longer, "30 56 = 86"),
        (Some(&changed), &longer, "24 56 = 80"),
        (Some(MAIN), &util(3), "0 0 = 0"),
        (None, &util(3), "several_programs 0 = none"),
    ] {
        let late = [(911, "q2.py", square), (912, "util-1.py", helper)];
        let late = late
            .into_iter()
            .chain(main.map(|code| (913, "q1-1.py", code)));
        let late = late.map(|(id, name, code)| (format!("deltaalpha_LATE_11_{id}_{name}"), code));
        project.write("second.zip", zip(late));
        assert_eq!(
            project.totals("first.zip second.zip --roster roster.csv")[0],
            format!("Alpha Delta: {expected}")
        );
    }
}

#[test]
fn each_problems_export_has_its_own_helper() {
    needs!("python3");
    let project = Project::homework(FLAT);
    for (problem, mark, factor) in [("max-gap", "11_90", 2), ("digits", "LATE_11_91", 3)] {
        let files = [
            (format!("deltaalpha_{mark}1_main.py"), MAIN),
            (format!("deltaalpha_{mark}2_util.py"), &util(factor)),
        ];
        project.write(&format!("{problem}.zip"), zip(files));
    }
    assert_eq!(
        project.totals("max-gap.zip digits.zip --roster roster.csv")[0],
        "Alpha Delta: 30 56 = 86"
    );
}

#[test]
fn a_program_gets_no_zero_for_another_problems_helper_of_the_same_name() {
    needs!("python3");
    let project = Project::homework("");
    let files = [
        ("deltaalpha_11_901_util.py", &*util(2)),
        ("deltaalpha_11_902_q2.py", MAIN),
        ("deltaalpha_11_903_util-1.py", &util(3)),
        ("deltaalpha_11_910_q1-1.py", MAIN),
    ];
    project.write("class.zip", zip(files));
    assert_eq!(
        project.totals("class.zip --roster roster.csv")[0],
        "Alpha Delta: several_programs 70 = none"
    );
}
