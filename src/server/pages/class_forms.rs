//! The staff's forms. Each is carried out once, however often a browser sends it.

use std::sync::Arc;

use axum::extract::{Request, State};
use serde::Deserialize;

use super::class::{ClassQuery, ClassTab, FormOutcome, links, page};
use super::form::Form;
use super::refused;
use super::session::Visitor;
use crate::server::access::{self, Caller, StudentTokens};
use crate::server::app::App;
use crate::server::class::{Correction, Invitation};
use crate::server::contests::changes::NewChange;
use crate::server::db::ChangeRow;
use crate::server::error::{HttpError, HttpResult};
use crate::server::http::{Address, AppState, PathParam};
use crate::server::reload::Rejudge;
use crate::support::text;

/// The last part of a form's address.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Roster,
    Link,
    Student,
    Assistant,
    Rejudge,
    Change,
}

/// Carries out a form, unless that was done before. The response is the same each time: the links
/// that the form made and that still work, or else the class page.
pub async fn send(
    State(app): AppState,
    visitor: Visitor,
    Address(site): Address,
    PathParam(action): PathParam<Action>,
    request: Request,
) -> HttpResult {
    let form = Form::read_verified(&visitor, request).await?;
    let tab = match action {
        Action::Change => ClassTab::Changes,
        Action::Rejudge => ClassTab::Problems,
        _ => ClassTab::People,
    };
    match tab {
        ClassTab::Changes => visitor.caller.require_staff()?,
        _ => visitor.caller.require_teacher()?,
    }
    let tokens = Arc::new(StudentTokens(form.secret(&visitor)?));
    // A double click cancels the first request. Its work goes on, and the second waits for it.
    let work = tokio::spawn({
        let app = Arc::clone(&app);
        let tokens = Arc::clone(&tokens);
        let caller = visitor.caller.clone();
        let form = form.clone();
        async move {
            let _one_at_a_time = app.teacher_forms.lock().await;
            let hash = access::hash(&tokens.0.0);
            if let Some(note) = app.database.form_note(&hash).await? {
                refuse_replaced_change(&app, &note).await?;
                return Ok(format!("done already: {note}"));
            }
            let note = carry_out(&app, &caller, action, &form, &tokens).await?;
            app.database.record_form(&hash, &note).await?;
            HttpResult::Ok(note)
        }
    });
    let note = match work.await.map_err(HttpError::internal)? {
        Ok(note) => note,
        Err(error) if error.cause.is_some() => return Err(error),
        Err(error) => {
            let outcome = FormOutcome {
                note: None,
                error: Some(error.reason.clone()),
                form,
            };
            return Ok(refused(
                &error,
                page(&app, &visitor, tab, ClassQuery::default(), outcome).await?,
            ));
        }
    };
    let class = app.register().await?.accounts.clone().into_iter();
    let invitations = class.map(|student| Invitation::new(student, &tokens, &site));
    let invited = Vec::from_iter(invitations.filter(|invitation| invitation.link.is_some()));
    if invited.is_empty() {
        let outcome = FormOutcome {
            note: Some(note),
            ..FormOutcome::default()
        };
        return page(&app, &visitor, tab, ClassQuery::default(), outcome).await;
    }
    links(&visitor, invited, note)
}

/// Refuses the repeat of an extension or an override that is no longer in force. It may be meant, or
/// may be a reload of an old page.
async fn refuse_replaced_change(app: &App, summary: &str) -> HttpResult<()> {
    let register = app.register().await?;
    let Some(made) = register
        .changes
        .iter()
        .rfind(|change| change.summary == summary)
    else {
        return Ok(());
    };
    let replaces = |change: &&ChangeRow| {
        change.id > made.id
            && (&change.kind, &change.contest, &change.problem)
                == (&made.kind, &made.contest, &made.problem)
            && made.contest.as_ref().or(made.problem.as_ref()).is_some()
            && (change.student == made.student || made.team.is_some() && change.team == made.team)
    };
    register
        .changes
        .iter()
        .rfind(replaces)
        .map_or(Ok(()), |change| {
            Err(HttpError::bad_request(
                format!(
                    "this form was sent before, and since then {}",
                    change.summary
                ),
                "to make the change once more, send the form below",
            ))
        })
}

/// Returns a note of what was done.
async fn carry_out(
    app: &Arc<App>,
    caller: &Caller,
    action: Action,
    form: &Form,
    tokens: &StudentTokens,
) -> HttpResult<String> {
    match action {
        Action::Change => Ok(app.change(caller, &change_in(form)?).await?.summary),
        Action::Assistant => {
            let assistant = app
                .add_assistant(caller, form.text("name").into(), tokens)
                .await?;
            Ok(format!("the class has a new assistant, {}", assistant.name))
        }
        Action::Roster => enrol_from(app, form, tokens).await,
        Action::Link => change_links(app, form, tokens).await,
        Action::Student => {
            let correction = Correction {
                name: form.choice("name"),
                id: form.choice("id"),
            };
            let student = app
                .correct_student(caller, number_in(form, "student")?, &correction)
                .await?;
            let id = student.id.map(|id| format!(", with the id {id}"));
            Ok(format!(
                "the student is now {}{}",
                student.name,
                id.unwrap_or_default()
            ))
        }
        Action::Rejudge => {
            let request = Rejudge {
                problem: form.choice("problem"),
                all: form.choice("all").is_some(),
                change_grades: form.choice("change_grades").is_some(),
            };
            let rejudged = app.rejudge(caller, request).await?;
            let queued = text::count(rejudged.queued as usize, "submission");
            let unread = app.catalogue().unnamed_contests().into_iter();
            let unread =
                String::from_iter(unread.map(|warning| format!(". {}", warning.in_one_line())));
            Ok(format!("reloaded, and {queued} will be rejudged{unread}"))
        }
    }
}

/// Takes a comma for a decimal point, unless it may set off thousands.
fn parse_points(typed: &str) -> HttpResult<f64> {
    let refuse = |why| HttpError::bad_request(why, "write them like 30, 12.5 or 1000");
    if typed
        .split_once(',')
        .is_some_and(|(_, rest)| rest.len() == 3)
    {
        return Err(refuse(
            "the comma in the points may set off thousands or decimals",
        ));
    }
    let points = typed.replace(',', ".").parse();
    points.map_err(|_| refuse("the points are not a number"))
}

fn change_in(form: &Form) -> HttpResult<NewChange> {
    let typed = |field| form.choice(field).filter(|text| !text.trim().is_empty());
    let points = typed("points").map(|points| parse_points(points.trim()));
    Ok(NewChange {
        kind: serde_json::from_value(form.text("kind").into())
            .map_err(|_| HttpError::no_such("kind of change"))?,
        contest: form.choice("contest"),
        problem: form.choice("problem"),
        student: form.text("student").parse().ok(),
        extension: typed("extension"),
        points: points.transpose()?,
        reason: form.text("reason").into(),
        change_grades: form.choice("change_grades").is_some(),
    })
}

fn number_in(form: &Form, field: &str) -> HttpResult<i64> {
    form.text(field)
        .parse()
        .map_err(|_| HttpError::no_such("student"))
}

async fn enrol_from(app: &App, form: &Form, tokens: &StudentTokens) -> HttpResult<String> {
    let mut rosters = Vec::from_iter(form.file.iter().map(|(name, bytes)| (&**name, &bytes[..])));
    let typed = form.text("roster");
    if rosters.is_empty() || !typed.trim().is_empty() {
        rosters.push(("that was typed", typed.as_bytes()));
    }
    let listed = app.enrol(&Caller::Teacher, &rosters, tokens).await?;
    let new = listed
        .iter()
        .filter(|student| tokens.is_token_of(student))
        .count();
    let note = format!("{} enrolled, with a new link", text::count(new, "student"));
    Ok(match listed.len() - new {
        0 => note,
        before => format!("{note}; {before} enrolled before, with their links unchanged"),
    })
}

async fn change_links(app: &App, form: &Form, tokens: &StudentTokens) -> HttpResult<String> {
    let teacher = &Caller::Teacher;
    if form.choice("remove").is_some() {
        let removed = app
            .remove_student(teacher, number_in(form, "remove")?)
            .await?;
        return Ok(format!("the class no longer has {}", removed.name));
    }
    if form.choice("revoke").is_some() {
        let revoked = app
            .replace_tokens(teacher, &[number_in(form, "revoke")?], None)
            .await?;
        return Ok(format!("the link of {} is revoked", revoked[0].name));
    }
    let numbers = match form.text("reissue") {
        "unused" => app.database.students_not_seen().await?,
        "all" => {
            let class = app.class(teacher).await?.into_iter();
            class
                .filter(|student| student.can_sign_in)
                .map(|student| student.number)
                .collect()
        }
        _ => vec![number_in(form, "reissue")?],
    };
    app.replace_tokens(teacher, &numbers, Some(tokens)).await?;
    Ok(format!("{} replaced", text::count(numbers.len(), "link")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comma_in_points_is_read_only_where_it_has_one_meaning() {
        let read = ["12,5", "12.5", "1,000", "ten"].map(|typed| super::parse_points(typed).ok());
        assert_eq!(read, [Some(12.5), Some(12.5), None, None]);
    }
}
