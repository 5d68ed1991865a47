//! Reads the journal of a replay: what each call of the program found, what it was answered, and what it left.

use std::collections::BTreeMap;

use alloy_primitives::{Address, Bytes, U256};
use kcore::Value;
use kite_ethereum::Accounts;
use kite_ethereum::terms::read_bytes;
use kite_specs::form::Outgoing;

use super::terms::Terms;
use crate::names::Names;

#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// As the first call found them.
    pub start: Accounts,
    pub messages: Vec<Message>,
    /// What the run did that no test can.
    pub obstacle: Option<&'static str>,
}

/// A call that the program makes when no code is running.
#[derive(Clone, Debug)]
pub struct Message {
    pub before: Accounts,
    pub after: Accounts,
    /// With its wei moved already.
    pub balances: BTreeMap<U256, U256>,
    pub surroundings: Vec<U256>,
    pub init_code: Option<Bytes>,
    pub from: Address,
    pub to: Address,
    pub wei: U256,
    pub input: Bytes,
    /// By the callee and the input, what was made up for the calls that ran no code: whether each succeeded, and its output.
    pub replies: BTreeMap<(Address, Bytes), Vec<(bool, Bytes)>>,
}

struct Deed<'v> {
    depth: i64,
    action: &'v Value,
    operands: Vec<&'v Value>,
    locals: &'v Value,
    ghosts: &'v Value,
    accounts: &'v Value,
}

fn word(number: &Value) -> Option<U256> {
    U256::checked_from_limbs_slice(number.as_int()?.as_sign_words().1)
}

fn address(number: &Value) -> Option<Address> {
    Some(Address::from_word(word(number)?.into()))
}

impl<'v> Deed<'v> {
    fn read(deed: &'v Value) -> Option<Deed<'v>> {
        let [depth, action, operands, scope] = deed.fields() else { return None };
        let [locals, _, ghosts, accounts] = scope.fields() else { return None };
        let operands = std::iter::successors(Some(operands), |list| list.fields().get(1));
        let operands = operands.filter_map(|list| list.fields().first()).collect();
        Some(Deed { depth: depth.as_small_int()?, action, operands, locals, ghosts, accounts })
    }

    /// In the handler of calls.
    fn fact(&self, fact: Outgoing) -> Option<&'v Value> {
        let mut locals = self.locals.as_map().iter();
        locals.find(|(number, _)| number.as_small_int() == Some(fact as i64)).map(|it| it.1)
    }

    fn balances(&self, terms: &Terms, names: &Names) -> Option<BTreeMap<U256, U256>> {
        let is_first =
            |key: &Value| key.head() == terms.symbol("Ghost") && key.fields()[0].as_small_int() == Some(0);
        let (_, table) = self.ghosts.as_map().iter().find(|(key, _)| is_first(key))?;
        let entries = table.fields().first()?.as_map().iter();
        Some(
            entries.filter_map(|(key, wei)| names.evm.read_word(key).zip(names.evm.read_word(wei))).collect(),
        )
    }
}

impl Journal {
    /// `journal` is the content of the cell of that name.
    pub fn read(terms: &Terms, names: &Names, journal: &Value) -> Option<Journal> {
        let list = journal.as_list();
        let deeds = list.iter().map(Deed::read).collect::<Option<Vec<_>>>()?;
        let (accounts, is) = (
            |deed: &Deed| names.evm.read_accounts(deed.accounts),
            |deed: &Deed, name| deed.action.head() == terms.symbol(name),
        );
        let first = deeds.iter().find(|deed| is(deed, "Call")).or(deeds.last())?;
        let (mut journal, mut surroundings) =
            (Journal { start: accounts(first)?, ..Journal::default() }, Vec::new());
        // The depths of the calls by code that are under way, and have been passed on to known code.
        let mut forwarded = Vec::new();
        for (index, deed) in deeds.iter().enumerate() {
            let next = || deeds[index + 1..].iter().find(|next| next.depth <= deed.depth);
            match (deed.depth, &deed.operands[..]) {
                (0, values) if is(deed, "Surrounded") => {
                    surroundings = values.iter().filter_map(|it| word(it)).collect()
                }
                (0, [code, to, from, wei, _, input]) if is(deed, "Call") => {
                    if next().is_none() {
                        journal.obstacle = Some("the assertion fails in the middle of a call");
                    }
                    journal.messages.push(Message {
                        before: accounts(deed)?,
                        after: accounts(next().unwrap_or(deed))?,
                        balances: deed.balances(terms, names).unwrap_or_default(),
                        surroundings: surroundings.clone(),
                        init_code: read_bytes(code),
                        from: address(from)?,
                        to: address(to)?,
                        wei: word(wei)?,
                        input: read_bytes(input)?,
                        replies: BTreeMap::new(),
                    });
                }
                (depth @ 1.., [code, .., input]) if is(deed, "Call") => {
                    if [deed.fact(Outgoing::To), deed.fact(Outgoing::Input)] == [Some(*code), Some(*input)] {
                        forwarded.push(depth);
                    } else if next().is_some_and(|next| accounts(next) != accounts(deed)) {
                        journal.obstacle = Some("a hook or a summary makes a call that changes storage");
                    }
                }
                (depth, [succeeded, output])
                    if is(deed, "Reply") && forwarded.pop_if(|it| *it == depth).is_none() =>
                {
                    let call = (address(deed.fact(Outgoing::To)?)?, read_bytes(deed.fact(Outgoing::Input)?)?);
                    let replies = journal.messages.last_mut()?.replies.entry(call).or_default();
                    replies.push((succeeded.as_bool()?, read_bytes(output)?));
                }
                (1.., _)
                    if is(deed, "SetStorage")
                        && next().is_some_and(|next| accounts(next) != accounts(deed)) =>
                {
                    journal.obstacle = Some("unknown code changes the storage of a contract");
                }
                _ if is(deed, "Return") || is(deed, "Revert") => {
                    journal.obstacle = Some("a summary or a hook changes what the code itself does");
                }
                _ => {}
            }
        }
        Some(journal)
    }
}
