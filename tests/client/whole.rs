//! All the parts together, in a repository.

use serde_json::{Value, json};

use crate::bash::with_suites;
use crate::model::{bash, flat, text, tool};
use crate::rig::Rig;

const PROMPT: &str = "parse_invoice drops the currency of an invoice. Never touch the mailer.";

fn repository(rig: Rig) -> Rig {
    rig.write(
        "shop/invoice.py",
        "def parse_invoice(text):\n    return {'currency': None, 'text': text}\n",
    );
    rig.write(
        "shop/weather.py",
        "def forecast(city):\n    return 'rain'\n",
    );
    rig.write("shop/users.py", "def create_user(name):\n    return name\n");
    rig.write(
        "shop/big.py",
        (0..700)
            .map(|n| format!("def rule_{n}(order):\n    return order + {n}\n"))
            .collect::<String>(),
    );
    let rig = with_suites(rig);
    rig.commit("Start");
    rig
}

fn cl100k(text: &str) -> i64 {
    tiktoken_rs::cl100k_base_singleton()
        .encode_ordinary(text)
        .len() as i64
}

/// The tokens of some parts of a request, with the scratch folder's random name made the same.
fn tokens(rig: &Rig, parts: &[&Value]) -> i64 {
    let name = rig.root.file_name().unwrap().to_str().unwrap();
    cl100k(
        &parts
            .iter()
            .map(|part| flat(part))
            .collect::<String>()
            .replace(name, "t000000"),
    )
}

/// A conversation that gives every part something to do. Gives the request before the compaction.
fn work(rig: &Rig) -> Value {
    let read = tool(
        "Read",
        json!({"file_path": rig.project.join("shop/big.py")}),
    );
    rig.model
        .script([bash("green"), bash("red"), read, text("ok")]);
    let mut conversation = rig.start(&[]);
    conversation.say(PROMPT);
    let request = rig.requests().pop().unwrap();
    conversation.say("/compact");
    conversation.say("go on");
    request
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_first_prompt_gets_its_file_and_no_other_and_only_once() {
    let rig = repository(Rig::new().installed());
    rig.run(&[PROMPT, PROMPT]);
    let first = flat(&rig.requests()[0]);
    assert!(
        first.contains("shop/invoice.py")
            && !first.contains("weather.py")
            && !first.contains("users.py"),
        "{first}"
    );
    assert_eq!(rig.last_sent().matches("shop/invoice.py").count(), 1);
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn one_variable_turns_all_off_and_the_repository_stays_clean_either_way() {
    for (value, is_on) in [("1", true), ("0", false)] {
        let rig = repository(
            Rig::new()
                .with_env("TARE", value)
                .allowing(&["Bash"])
                .installed(),
        );
        let before = flat(&work(&rig));
        assert_eq!(before.contains("shop/invoice.py"), is_on);
        assert_eq!(
            rig.results()[..2]
                .iter()
                .filter(|result| result.text.len() < 1_000)
                .count(),
            if is_on { 2 } else { 0 }
        );
        assert_eq!(before.contains("reading all of big.py"), is_on);
        assert_eq!(rig.last_sent().contains("Never touch the mailer"), is_on);
        assert_eq!(rig.ledger().is_empty(), !is_on);
        assert_eq!(rig.git(&["status", "--porcelain", "--ignored"]), "");
    }
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn an_install_that_trims_nothing_adds_at_most_200_tokens_to_the_first_request() {
    let first_request = |rig: Rig| {
        let rig = repository(rig);
        rig.run(&[PROMPT]);
        let request = &rig.requests()[0];
        tokens(
            &rig,
            &[
                &request["system"],
                &request["tools"].to_string().into(),
                &request["messages"],
            ],
        )
    };
    let added = first_request(Rig::new().with_env("TARE_STARTUP", "0").installed())
        - first_request(Rig::new());
    println!("the install adds {added} tokens");
    assert!((1..=200).contains(&added), "{added}");
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_ledger_is_within_5_percent_of_the_true_difference() {
    let [(on, ledger), (off, _)] = ["1", "0"].map(|value| {
        let rig = repository(
            Rig::new()
                .with_env("TARE", value)
                .allowing(&["Bash"])
                .installed(),
        );
        let request = work(&rig);
        let tools = request["tools"].to_string().into();
        (tokens(&rig, &[&tools, &request["messages"]]), rig.ledger())
    });
    let before_compaction = ledger.iter().filter(|entry| entry["item"] != "packet");
    let net: i64 = before_compaction
        .map(|entry| entry["before"].as_i64().unwrap() - entry["after"].as_i64().unwrap())
        .sum();
    println!(
        "the ledger says {net} tokens, and the requests differ by {}",
        off - on
    );
    assert!(
        off - on > 5_000 && (net - (off - on)).abs() * 20 <= off - on,
        "{net} against {}",
        off - on
    );
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_lean_guard_limits_outlines_and_stops_a_write_once() {
    let rig = repository(
        Rig::new()
            .with_env("TARE_PROFILE", "lean")
            .allowing(&["Edit", "Write"])
            .installed(),
    );
    let path = rig.project.join("shop/big.py");
    let read = || tool("Read", json!({"file_path": path}));
    let write = || {
        tool(
            "Write",
            json!({"file_path": path, "content": "gone = True\n"}),
        )
    };
    rig.model
        .script([read(), write(), read(), read(), read(), write()]);
    rig.run(&["go"]);
    let results = rig.results();
    let has_end: Vec<bool> = results
        .iter()
        .map(|result| result.text.contains("order + 699"))
        .collect();
    assert_eq!(has_end, [false, false, true, false, true, false]);
    assert!(
        results[0].text.contains("def rule_0") && flat(&rig.requests()[1]).contains("Its outline:")
    );
    assert!(
        results[1].is_error && results[1].text.contains("stopped this Write once"),
        "{:?}",
        results[1]
    );
    assert!(
        results[3].text.contains("unchanged") && !results[5].is_error,
        "{:?}",
        results[3]
    );
}

#[test]
#[ignore = "needs the real client: run tests/client/run"]
fn the_third_like_failure_gets_one_note_and_the_requests_start_stays_the_same() {
    let rig = repository(Rig::new().allowing(&["Bash"]).installed());
    rig.model.script(["red"; 4].map(bash));
    rig.run(&["go"]);
    let notes: Vec<usize> = rig
        .requests()
        .iter()
        .map(|request| flat(request).matches("three times").count())
        .collect();
    assert_eq!(notes, [0, 0, 0, 1, 1]);
    rig.run(&["go"]);
    let requests = rig.requests();
    for part in ["tools", "system", "messages"] {
        assert_eq!(
            flat(&requests[0][part]),
            flat(&requests[5][part]),
            "the cache would break on {part}"
        );
    }
    assert_eq!(requests[0]["tools"], requests[5]["tools"]);
}
