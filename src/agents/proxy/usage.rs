//! The tokens that a provider says it has used, in each API's spelling.

use crate::agents::splice::Object;
use crate::store::Usage;

/// No model's name is longer, so that a server cannot fill the ledger with text.
const MODEL_LENGTH: usize = 200;

/// The counts of one reply. A stream gives running totals, so each is the largest seen.
#[derive(Default)]
pub struct Tally {
    is_reported: bool,
    model: Option<String>,
    input: u64,
    /// Google counts what its own tools have fetched apart from `input`.
    tool_input: u64,
    /// OpenAI's and Google's counts of the cache are part of `input`.
    cached_within: u64,
    written_within: u64,
    /// Anthropic's and Bedrock's come on top of it.
    cached_besides: u64,
    written_besides: u64,
    written_for_an_hour: u64,
    output: u64,
    /// Google counts these apart from `output`.
    thoughts: u64,
    /// Anthropic's counts for each time that it ran the model. A compaction is only in these.
    iterations: Vec<Self>,
}

impl Tally {
    /// Takes in the usage that this object has, if any.
    pub fn read(&mut self, holder: &Object) {
        let usage = holder.first(&["usage", "usageMetadata"]);
        if usage.is_object() {
            self.add(&usage.object());
            let model = holder.first(&["model", "modelVersion"]).string();
            self.model = model.filter(|model| model.len() <= MODEL_LENGTH).or(self.model.take());
        }
    }

    fn add(&mut self, usage: &Object) {
        let raise = |count: &mut u64, holder: &Object, names: &[&str]| {
            *count = holder
                .first(names)
                .json
                .parse::<u32>()
                .map_or(*count, |new| (*count).max(new.into()));
        };
        let details = usage.first(&["prompt_tokens_details", "input_tokens_details"]).object();
        let inputs = [
            "prompt_tokens",
            "input_tokens",
            "promptTokenCount",
            "total_input_tokens",
            "inputTokens",
        ];
        let outputs = [
            "completion_tokens",
            "output_tokens",
            "candidatesTokenCount",
            "total_output_tokens",
            "outputTokens",
        ];
        self.is_reported = true;
        raise(&mut self.input, usage, &inputs);
        raise(&mut self.tool_input, usage, &["toolUsePromptTokenCount", "total_tool_use_tokens"]);
        let by_life = usage.get("cache_creation").object();
        raise(&mut self.written_for_an_hour, &by_life, &["ephemeral_1h_input_tokens"]);
        let iterations = usage.get("iterations").objects();
        self.iterations.resize_with(iterations.len().max(self.iterations.len()), Self::default);
        self.iterations.iter_mut().zip(&iterations).for_each(|(tally, usage)| tally.add(usage));
        raise(&mut self.output, usage, &outputs);
        raise(&mut self.thoughts, usage, &["thoughtsTokenCount", "total_thought_tokens"]);
        raise(&mut self.cached_within, usage, &["cachedContentTokenCount", "total_cached_tokens"]);
        raise(&mut self.cached_within, &details, &["cached_tokens"]);
        raise(&mut self.written_within, &details, &["cache_write_tokens"]);
        // A gateway that speaks OpenAI's API may repeat Anthropic's counts beside OpenAI's own.
        if !usage.get("prompt_tokens").exists() {
            raise(
                &mut self.cached_besides,
                usage,
                &["cache_read_input_tokens", "cacheReadInputTokens"],
            );
            raise(
                &mut self.written_besides,
                usage,
                &["cache_creation_input_tokens", "cacheWriteInputTokens"],
            );
        }
    }

    pub fn usage(&self) -> Option<Usage> {
        let total =
            |count: fn(&Self) -> u64| count(self).max(self.iterations.iter().map(count).sum());
        self.is_reported.then(|| Usage {
            model: self.model.clone(),
            input: total(|it| it.input + it.tool_input + it.cached_besides + it.written_besides),
            cached: total(|it| it.cached_within + it.cached_besides),
            cache_write: total(|it| it.written_within + it.written_besides),
            cache_write_hour: total(|it| it.written_for_an_hour),
            output: total(|it| it.output + it.thoughts),
        })
    }
}
