//! The tokens that a provider says it has used, in each API's spelling.

use crate::agents::splice::Object;
use crate::store::Usage;

/// The counts of one reply. A stream gives running totals, so each is the largest seen.
#[derive(Default)]
pub struct Tally {
    is_reported: bool,
    input: u64,
    /// OpenAI's and Google's counts of the cache are part of `input`.
    cached_within: u64,
    written_within: u64,
    /// Anthropic's and Bedrock's come on top of it.
    cached_besides: u64,
    written_besides: u64,
    output: u64,
    /// Google counts these apart from `output`.
    thoughts: u64,
}

impl Tally {
    /// Takes in the usage that this object has, if any.
    pub fn read(&mut self, holder: &Object) {
        let usage = holder.first(&["usage", "usageMetadata"]);
        if usage.is_object() {
            self.add(&usage.object());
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
        self.is_reported.then_some(Usage {
            input: self.input + self.cached_besides + self.written_besides,
            cached: self.cached_within + self.cached_besides,
            cache_write: self.written_within + self.written_besides,
            output: self.output + self.thoughts,
        })
    }
}
