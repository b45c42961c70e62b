//! Seeded classes with namesakes, shared words, numbers in names and misleading inner file names.
//! No upload is credited to another student, and every ordinary one is credited.

use serde_json::Value;

use crate::project::{Project, RIGHT_PY, json_of};

const CLASSES: u64 = 400;
const WORDS: [&str; 12] = [
    "Alpha", "Beta", "Gamma", "Delta", "Zeta", "Eta", "Theta", "Iota", "Kappa", "Sigma", "Tau",
    "Omega",
];

/// SplitMix64, so that a seed gives the same class everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Files,
    Folders,
    Sections,
    Canvas,
    Moodle,
    CanvasGroups,
    MoodleGroups,
}

struct Person {
    /// The family name is last.
    name: Vec<String>,
    id: usize,
    site_id: usize,
    group: usize,
    is_on_roster: bool,
}

impl Person {
    fn family_first(&self, after_family: &str, between: &str) -> String {
        let (family, given) = self.name.split_last().unwrap();
        format!("{family}{after_family}{}", given.join(between))
    }

    fn is_namesake_of(&self, other: &Self) -> bool {
        let mut names = [self.name.clone(), other.name.clone()];
        names.iter_mut().for_each(|name| name.sort());
        self.id != other.id && names[0] == names[1]
    }
}

struct Upload {
    /// A file's name that no other upload has.
    marker: String,
    paths: Vec<String>,
    /// Places among the people.
    authors: Vec<usize>,
    is_ordinary: bool,
}

fn people(random: &mut Random) -> Vec<Person> {
    let first_id = random.pick(&[101, 1001, 2_024_001]);
    let mut people: Vec<Person> = Vec::new();
    for place in 0..4 + random.below(12) {
        let mut name = match place {
            0 => Vec::new(),
            _ => people[random.below(place)].name.clone(),
        };
        let word = random.pick(&WORDS).to_owned();
        match random.below(10) {
            0 if place > 0 => {}
            1 if place > 0 => name.reverse(),
            2 | 3 if name.len() == 2 && !name.contains(&word) => name.insert(0, word),
            4 => name = vec![word, format!("Omicron{}", 1 + random.below(12))],
            _ => {
                let first = random.below(WORDS.len());
                let second = (first + 1 + random.below(WORDS.len() - 1)) % WORDS.len();
                name = vec![WORDS[first].to_owned(), WORDS[second].to_owned()];
            }
        }
        people.push(Person {
            name,
            id: first_id + place,
            // These run into the ids of groups, and into the roster's.
            site_id: 102 + place,
            group: random.below(4),
            is_on_roster: place < 3 || random.below(6) > 0,
        });
    }
    people
}

fn roster(people: &[Person], layout: Layout) -> String {
    let heading = match layout {
        Layout::Canvas | Layout::CanvasGroups => "Student,ID,SIS User ID,Group",
        Layout::Moodle | Layout::MoodleGroups => "Identifier,Full name,ID number,Group",
        _ => "name,id,group",
    };
    let row = |person: &Person| {
        let Person { id, site_id, .. } = person;
        let name = person.name.join(" ");
        let start = match layout {
            Layout::Canvas | Layout::CanvasGroups => {
                format!("\"{}\",{site_id}", person.family_first(", ", " "))
            }
            Layout::Moodle | Layout::MoodleGroups => format!("Participant {site_id},{name}"),
            _ => name,
        };
        format!("{start},{id},Team {}\n", WORDS[person.group])
    };
    let rows = people.iter().filter(|person| person.is_on_roster).map(row);
    format!("{heading}\n{}", rows.collect::<String>())
}

/// A file's name that points to somebody else.
fn misleading_name(random: &mut Random, people: &[Person]) -> String {
    let other = &people[random.below(people.len())];
    let name = other.name.join("_");
    let Person { id, site_id, .. } = other;
    match random.below(4) {
        0 => format!("{name}_{site_id}_assignsubmission_file_main.py"),
        1 => format!("{}_{site_id}_9999_main.py", other.family_first("", "")),
        2 => format!("{id}.py"),
        _ => format!("{name}.py"),
    }
}

/// What a person calls their file or folder, and whether that is enough to tell who they are.
fn own_name(random: &mut Random, people: &[Person], person: &Person) -> (String, bool) {
    let mut namesakes = people.iter().filter(|other| other.is_namesake_of(person));
    let is_unique = namesakes.clone().next().is_none();
    let id = person.id;
    let with_id = format!("{id}_{}", person.name.join("_"));
    // Nothing could tell a guest from their namesake on the roster, unless they give an id.
    if !person.is_on_roster && namesakes.any(|other| other.is_on_roster) {
        return (with_id, false);
    }
    let snake = person.family_first("_", "_").to_lowercase();
    match random.below(7) {
        0 => (format!("hw3_{snake}"), is_unique),
        1 => (format!("{} (1)", person.family_first(", ", " ")), is_unique),
        2 => (format!("cs101_{snake}"), is_unique),
        3 => (format!("{}Final", person.name.concat()), is_unique),
        4 => (id.to_string(), true),
        // A course number that is also a student's id.
        5 if !person.is_namesake_of(&people[0]) => (format!("lab-{}-{snake}", people[0].id), false),
        _ => (with_id, true),
    }
}

fn upload(random: &mut Random, people: &[Person], place: usize, layout: Layout) -> Upload {
    let person = &people[place];
    let mut marker = format!("work{place}.py");
    let mut files = vec![marker.clone()];
    files.extend((0..random.below(3)).map(|_| misleading_name(random, people)));
    let (name, is_enough) = own_name(random, people, person);
    let Person { site_id, group, .. } = person;
    let team = WORDS[*group];
    let prefix = match layout {
        Layout::Files => {
            marker = format!("{name}.py");
            files = vec![marker.clone()];
            String::new()
        }
        Layout::Folders => format!("{name}/"),
        Layout::Sections => format!("sec-{}/{name}/", ["a", "b"][place % 2]),
        Layout::Canvas => format!("{}_{site_id}_", person.family_first("", "")).to_lowercase(),
        Layout::CanvasGroups => format!("team{}_{site_id}_", team.to_lowercase()),
        Layout::Moodle => format!("{}_{site_id}_assignsubmission_file/", person.name.join(" ")),
        Layout::MoodleGroups => format!("Team {team}_{}_assignsubmission_file_", 102 + group),
    };
    let path = |(at, file): (usize, &String)| match layout {
        Layout::Canvas | Layout::CanvasGroups => format!("{prefix}9{place:02}{at}_{file}"),
        _ => format!("{prefix}{file}"),
    };
    let by_group = matches!(layout, Layout::CanvasGroups | Layout::MoodleGroups);
    let is_author = |other: &usize| *other == place || by_group && people[*other].group == *group;
    Upload {
        marker,
        paths: files.iter().enumerate().map(path).collect(),
        authors: (0..people.len()).filter(is_author).collect(),
        is_ordinary: match layout {
            Layout::Files | Layout::Folders | Layout::Sections => is_enough,
            // A guest's id suggests another group with a similar name.
            Layout::CanvasGroups => person.is_on_roster,
            _ => true,
        },
    }
}

fn holds(row: &Value, marker: &str) -> bool {
    let lists = [&row["files"], &row["unused_files"]];
    let mut names = lists.into_iter().flat_map(|list| list.as_array().unwrap());
    names.any(|name| name.as_str().unwrap().rsplit('/').next() == Some(marker))
}

#[test]
fn no_upload_is_credited_to_another_student_and_ordinary_ones_are_credited() {
    use Layout::*;
    let layouts = [
        Files,
        Files,
        Folders,
        Sections,
        Canvas,
        Moodle,
        CanvasGroups,
        MoodleGroups,
    ];
    let project = Project::with_pairs();
    let mut wrong = Vec::new();
    let mut lost = Vec::new();
    let mut ordinary = 0;
    for seed in 0..CLASSES {
        let random = &mut Random(seed);
        let layout = layouts[seed as usize % layouts.len()];
        let people = people(random);
        let mut uploads: Vec<Upload> = Vec::new();
        for place in 0..people.len() {
            let own = upload(random, &people, place, layout);
            let folder =
                |upload: &Upload| upload.paths[0].replace(&format!("/{}", upload.marker), "");
            let is_taken =
                |other: &Upload| other.authors == own.authors || folder(other) == folder(&own);
            if (place < 3 || random.below(8) > 0) && !uploads.iter().any(is_taken) {
                uploads.push(own);
            }
        }
        project.write(&format!("{seed}.csv"), roster(&people, layout));
        for path in uploads.iter().flat_map(|upload| &upload.paths) {
            project.write(&format!("class{seed}/{path}"), RIGHT_PY);
        }
        // With no toolchain nothing is run, and each row still says whose files it has.
        let arguments = format!("grade pairs class{seed} --roster {seed}.csv --entry work");
        let report = json_of(project.command(&arguments).env("PATH", "/nowhere"), 3);
        let rows = report["problems"][0]["submissions"].as_array().unwrap();
        for (place, person) in people
            .iter()
            .enumerate()
            .filter(|(_, own)| own.is_on_roster)
        {
            let is_theirs =
                |row: &&Value| row["id"] == *person.id.to_string() && !row["student"].is_null();
            let row = rows.iter().find(is_theirs).unwrap();
            for upload in &uploads {
                let case = format!("seed {seed}: {} and {:?}", upload.paths[0], person.name);
                let is_author = upload.authors.contains(&place);
                let is_due = is_author && upload.is_ordinary;
                let is_credited = holds(row, &upload.marker);
                ordinary += usize::from(is_due);
                wrong.extend((is_credited && !is_author).then(|| case.clone()));
                lost.extend((is_due && !is_credited).then_some(case));
            }
        }
    }
    assert!(
        wrong.is_empty() && lost.is_empty(),
        "{} credited to another student: {wrong:#?}\n{} of {ordinary} not credited: {lost:#?}",
        wrong.len(),
        lost.len()
    );
    assert!(ordinary as u64 > 5 * CLASSES, "{ordinary}");
}
