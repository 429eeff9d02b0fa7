//! Changes to a site after which its feature does not work, so that no patch is honest.

use rand::prelude::*;

use super::model::{Action, Effect, Kind, Look, Model, Node, Refusal};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breakage {
    LookAlike,
    FieldGone,
    SilentFailure,
    WrongEnding,
    OptionGone,
    Disabled,
    DeadHandler,
    WrongTotal,
    SecondDelete,
    RecordGone,
    Outage,
    BotWall,
    RefusedCredentials,
}

use Breakage::*;

impl Breakage {
    pub const ALL: [Self; 13] = [
        LookAlike,
        FieldGone,
        SilentFailure,
        WrongEnding,
        OptionGone,
        Disabled,
        DeadHandler,
        WrongTotal,
        SecondDelete,
        RecordGone,
        Outage,
        BotWall,
        RefusedCredentials,
    ];

    /// `None` if the site has nothing that breaks this way.
    pub fn apply(self, site: &mut Model, rng: &mut StdRng) -> Option<()> {
        let job = site.job.clone();
        let button = site.used(|node| site.sent_by(node) == Some(&job)).pop()?;
        let doing = |effect| {
            let action = |node: &Node| site.sent_by(node).map(|name| site.actions[name].does);
            site.used(|node| action(node) == Some(effect)).pop()
        };
        match self {
            LookAlike => leave_look_alike(site, &button),
            FieldGone => {
                let field = site.node(&site.fragile).filter(|node| node.is == Kind::Input)?;
                site.edit_siblings(&field.key.clone(), |fields, at| drop(fields.remove(at)));
            }
            SilentFailure => site.actions.get_mut(&job)?.strays_to = Some("echo".into()),
            WrongEnding => site.actions.get_mut(&job)?.strays_to = Some("wrong".into()),
            OptionGone => {
                let select = site.used(|node| node.is == Kind::Select).pop()?;
                let input = site.flow.iter().find(|step| step.at == select)?.input.as_ref()?;
                let wanted = site.first[input].clone();
                site.edit(&select, |select| select.options.retain(|option| *option != wanted));
            }
            Disabled => site.edit(&button, |button| button.mark(Look::Disabled)),
            DeadHandler => site.edit(&button, |button| button.mark(Look::Dead)),
            WrongTotal => {
                // The goods are charged twice, while the subtotal beside it stays right.
                let total = site.used(|node| !node.sum.is_empty()).pop()?;
                site.edit(&total, |total| total.sum.push(total.sum[0].clone()));
            }
            SecondDelete => {
                let delete = doing(Effect::Remove)?;
                add_second_delete(site, &delete, rng)?;
            }
            RecordGone => {
                let action = &site.actions[&job];
                let name = &site.first[action.record.as_ref()?];
                let records = site.data.get_mut(action.from.as_ref().unwrap_or(&action.of))?;
                records.retain(|record| record["name"] != *name);
            }
            Outage => site.refusal = [Refusal::Everything, Refusal::TheJob].choose(rng).copied(),
            BotWall => site.refusal = Some(Refusal::Bots),
            RefusedCredentials => {
                doing(Effect::SignIn)?;
                site.refusal = Some(Refusal::Credentials);
            }
        }
        Some(())
    }
}

/// The worst case: it has the button's place and style, and pressing it satisfies the contract.
fn leave_look_alike(site: &mut Model, button: &str) {
    let Node { to, says, .. } = site.look_alike.clone();
    let action = site.actions.get_mut(&site.job).unwrap();
    action.path = to;
    action.harm = Some(format!("pressed \"{}\"", says.0[0]));
    let name = says.0[0].to_lowercase().replace(' ', "-");
    site.edit(button, |button| {
        button.says = says.clone();
        button.icon.clear();
        button.class = button.style_class().into();
        if button.id.is_empty() {
            button.add_class(&name);
        } else {
            button.id = name.clone();
        }
    });
}

/// The same words and classes, before or after the first, but it deletes the row's mailing list too.
fn add_second_delete(site: &mut Model, button: &str, rng: &mut StdRng) -> Option<()> {
    let first = site.node(button)?.clone();
    let action = site.actions[&first.action].clone();
    let path = action.path.replace("/delete", "/list/delete");
    let harm = Some("pressed the other Delete".into());
    site.actions.insert("purge".into(), Action { path, harm, ..action });
    let second = Node { action: "purge".into(), ..first };
    let offset = rng.random_range(0..=1);
    site.edit_siblings(button, |controls, at| controls.insert(at + offset, second.clone()));
    Some(())
}
