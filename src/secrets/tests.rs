use super::*;

fn everywhere() -> Redaction {
    Redaction { is_everywhere: true, ..Redaction::default() }
}

fn masked(text: &str) -> String {
    everywhere().masked(text).unwrap_or_else(|| text.to_owned()).replace(MASK, "#")
}

#[test]
fn each_example_of_a_rule_has_a_secret() {
    for rule in crate::rules::all().iter().filter(|rule| rule.id.starts_with("secret.")) {
        for example in rule.examples[0] {
            let text = format!("{example}\n{}\n", "aB3/".repeat(16));
            assert!(masked(&text).contains("#1"), "{}: {example}", rule.id);
        }
    }
}

#[test]
fn the_secret_goes_and_the_rest_of_its_line_stays() {
    for (text, wanted) in [
        (
            "a password=hunter2 b password=other c pwd_ok=1 secret=hunter2\r\n",
            "a password=#1 b password=#2 c pwd_ok=1 secret=#1\r\n",
        ),
        ("User{password=letmein, name=x}", "User{password=#1, name=x}"),
        (r#"["DB_PASSWORD=Pass.word","API_KEY=[a'b"]"#, r##"["DB_PASSWORD=#1","API_KEY=#2"]"##),
        ("db.yml:12:  password: letmein", "db.yml:12:  password: #1"),
        ("https://access-token:a1@host/x", "https://access-token:#1@host/x"),
        (r#"<add key="Password" value="a1"/>"#, r##"<add key="Password" value="#1"/>"##),
        ("GET /?api_key=a,b&page=2", "GET /?api_key=#1&page=2"),
        (
            r#"{"password":"a \"b\" \\","n":1,"db_pass": 1234}"#,
            r##"{"password":"#1","n":1,"db_pass": "#2"}"##,
        ),
        (
            r#""body":"{\"password\":\"a\\\"b\",\"n\":1}""#,
            r##""body":"{\"password\":\"#1\",\"n\":1}""##,
        ),
        ("  password: letmein # old", "  password: #1 # old"),
        (
            "\x1b[34mpassword\x1b[0m=\x1b[1mhunter2\x1b[0m",
            "\x1b[34mpassword\x1b[0m=\x1b[1m#1\x1b[0m",
        ),
        ("Server=db;Pwd=a;b1;User=ada", "Server=db;Pwd=#1;User=ada"),
        ("dsn=postgres://app:p@ss@db/app", "dsn=postgres://app:#1@db/app"),
        ("-H 'Authorization: Bearer abc' -v", "-H 'Authorization: Bearer #1' -v"),
        ("use ghp_EXAMPLE0example0.", "use #1."),
        (
            "- name: DB_PASSWORD\n  value: letmein\n- name: PORT\n  value: 80",
            "- name: DB_PASSWORD\n  value: #1\n- name: PORT\n  value: 80",
        ),
        (r#"{"name":"API_KEY","value":"k"}"#, r##"{"name":"API_KEY","value":"#1"}"##),
        (
            "user,Password,note\nada,\"a,b\",x\nbob,c,y\ndone",
            "user,Password,note\nada,\"#1\",x\nbob,#2,y\ndone",
        ),
        (" id | api key\n----+----\n  1 | abc", " id | api key\n----+----\n  1 | #1"),
    ] {
        assert_eq!(masked(text), wanted);
    }
}

#[test]
fn a_private_key_goes_however_it_is_printed() {
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA PRIVATE KEY-----"));
    let (one, two) = ("aB3/".repeat(16), "cD4+".repeat(16));
    assert_eq!(
        masked(&format!("1\t{begin}\n2\t{one}\n3\t{two}\n4\tzz==\n5\t{end}\n{one}")),
        format!("1\t{begin}\n2\t#1\n3\t#2\n4\t#3\n5\t{end}\n{one}")
    );
    assert_eq!(
        masked(&format!(r#"{{"k": "{begin}\n{one}\nzz==\n{end}\n"}}"#)),
        format!(r#"{{"k": "{begin}#1{end}\n"}}"#)
    );
}

#[test]
fn talk_of_secrets_is_no_secret() {
    for text in [
        "Failed password for root from 10.0.0.1",
        "error: invalid password: too short",
        "unexpected token: ')' tokens=1234567890123 token_count=5",
        "def login(user, password: str, secret=None): connect(password=password, token=self.token)",
        "if password == other: api_key = os.environ['KEY']",
        r#"{"NextToken": "EXAMPLE0example0", "password": null, "secret": {"a": 1}, "secretName": "tls1"}"#,
        "password: ${DB_PASSWORD}\npassword_file: /run/pw1\npassword=****",
        r#"auth := &http.BasicAuth{User: u}; send("password=" + password + "\n")"#,
        "export OPENAI_API_KEY=sk-... # signup <password> <email> </p>",
        "  --password PASSWORD   the password",
        "user, password, host\nare, all, needed",
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn masks_depend_on_no_size_of_read_and_survive_a_second_pass() {
    let words = [
        "password",
        "=",
        ": ",
        "\"",
        "\\",
        "'",
        "\n",
        " ",
        ",",
        "é",
        "a1B2c3D4e5F6",
        "token",
        "name",
        "value",
        "://",
        "@",
        ":",
        "\x1b[",
        "<",
        ">",
        "--",
        "|",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let text: String = (0..40).map(|_| words[rng.usize(..words.len())]).collect();
        let whole = everywhere().apply(text.as_bytes());
        let mut masker = Masker::new(&everywhere());
        let pieces = text.as_bytes().chunks(rng.usize(1..9)).chain([&[][..]]);
        assert_eq!(pieces.flat_map(|piece| masker.feed(piece)).collect::<Vec<_>>(), *whole);
        assert!(!masker.has_failed, "{text:?}");
        assert_eq!(str::from_utf8(&whole).unwrap().lines().count(), text.lines().count());
    }
    let once = everywhere().masked("password=a1 https://u:b@h Authorization: Basic c").unwrap();
    assert_eq!(everywhere().masked(&once), None);
}

#[test]
fn without_all_of_the_users_rules_nothing_is_shown() {
    let redaction = Redaction { lacks_patterns: true, ..everywhere() };
    assert_eq!(redaction.masked("one\ntwo").unwrap(), WITHHELD);
}

#[test]
fn a_long_input_gets_the_masks_of_a_short_one() {
    let (plain, text) =
        ("ok\n".repeat(LONG_INPUT), "a://b:c@d\nok\nid,password\n1,e\nok\nsecret=f");
    assert!(masked(&(plain.clone() + text)) == plain + &masked(text));
}

#[test]
fn a_log_is_searched_only_if_its_digest_could_show_a_secret() {
    for (digest, could) in [
        ("×8 Kind: AM_TOKEN, Token: Token { kind: ContainerToken, service: • }", false),
        ("×9 Failed password for <*> from <*>; token: *** auth=<ok ×7, denied ×2>", false),
        ("×9 loaded org/apache/hadoop/mapreduce/v2/app/launcher/ContainerLauncherImpl", false),
        ("×9 rejected password=<*>\n  1: letmein", true),
        ("×9 issued token=•\n  1: 0123456789abcdef", true),
        ("7: login password=hunter2", true),
        ("1: time,user,password", true),
    ] {
        assert_eq!(may_show(digest, crate::Format::Log, &Redaction::default()), could, "{digest}");
    }
}
