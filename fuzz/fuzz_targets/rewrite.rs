//! Rewriting one value, given three, leaves a value. The input is the three, parted by `~`.

#![no_main]

use backstage_format::{Value, rewrite};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [source, before, after] = input.splitn(3, '~').collect::<Vec<_>>()[..] else {
        return;
    };
    let result = rewrite(source, before, after);
    if [source, before, after]
        .iter()
        .all(|it| Value::parse(it).is_ok())
    {
        let rewritten = result.expect("three values can be rewritten");
        assert!(Value::parse(&rewritten).is_ok(), "it gave\n{rewritten}");
        assert_eq!(rewrite(source, before, before).unwrap(), source);
    }
});
