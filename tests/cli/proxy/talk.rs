//! Builds conversations in Anthropic's shape, and reads what is sent for them.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[derive(Clone)]
pub struct Talk {
    pub body: Value,
    /// Whether the model thinks before each call.
    pub thinks: bool,
    calls: usize,
}

impl Talk {
    pub fn new() -> Self {
        let messages = [json!({"role": "user", "content": "Fix it."})];
        let body =
            json!({"model": "claude-opus-5", "tools": [{"name": "Bash"}], "messages": messages});
        Self { body, thinks: false, calls: 0 }
    }

    pub fn thinking() -> Self {
        Self { thinks: true, ..Self::new() }
    }

    pub fn messages(&mut self) -> &mut Vec<Value> {
        self.body["messages"].as_array_mut().unwrap()
    }

    fn reply(&mut self, block: Value, answer: Value) -> &mut Self {
        let signature = self.messages().len().to_string();
        let thought = json!({"type": "thinking", "thinking": "", "signature": signature});
        let content: Vec<_> = self.thinks.then_some(thought).into_iter().chain([block]).collect();
        self.messages().push(json!({"role": "assistant", "content": content}));
        self.messages().push(json!({"role": "user", "content": [answer]}));
        self
    }

    pub fn call(&mut self, tool: &str, input: Value, output: &str) -> &mut Self {
        self.calls += 1;
        let id = format!("toolu_{:020}", self.calls);
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        self.reply(call, json!({"type": "tool_result", "tool_use_id": id, "content": output}))
    }

    pub fn run(&mut self, command: &str, output: &str) -> &mut Self {
        self.call("Bash", json!({"command": command}), output)
    }

    pub fn read(&mut self, path: &str, output: &str) -> &mut Self {
        self.call("Read", json!({"file_path": path}), output)
    }

    /// The model ends its turn, and the person speaks.
    pub fn say(&mut self, words: &str) -> &mut Self {
        self.reply(json!({"type": "text", "text": "Done."}), json!({"type": "text", "text": words}))
    }

    pub fn sent(&self, sandbox: &Sandbox, flags: &[&str]) -> Value {
        sent(sandbox, flags, &self.body)
    }

    pub fn results(&self, sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
        results(&self.sent(sandbox, flags))
    }
}

pub fn sent(sandbox: &Sandbox, flags: &[&str], body: &Value) -> Value {
    serde_json::from_str(&sandbox.text(&[&["messages"], flags].concat(), body.to_string())).unwrap()
}

pub fn blocks<'a>(body: &'a Value, kind: &str) -> Vec<&'a Value> {
    let contents = body["messages"].as_array().unwrap().iter().map(|message| &message["content"]);
    contents.filter_map(Value::as_array).flatten().filter(|block| block["type"] == kind).collect()
}

pub fn results(body: &Value) -> Vec<String> {
    let results = blocks(body, "tool_result").into_iter();
    results.map(|result| result["content"].as_str().unwrap().to_owned()).collect()
}

/// Source code that shares no four lines with that of another seed. It has one name of its own.
pub fn code(seed: usize, functions: usize) -> String {
    let function =
        |nth| format!("func f{nth}(x int) int {{\n\treturn x + {}\n}}\n\n", seed * 1000 + nth);
    format!("package only_in_{seed}\n") + &(0..functions).map(function).collect::<String>()
}

/// The text as Claude Code's `Read` shows it.
pub fn numbered(text: &str) -> String {
    text.split_inclusive('\n').zip(1..).map(|(line, number)| format!("{number}\t{line}")).collect()
}
