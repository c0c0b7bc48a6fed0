
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'headroom' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'headroom'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'headroom' {
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Read the input as this format, whatever it looks like')
            [CompletionResult]::new('--against', '--against', [CompletionResultType]::ParameterName, 'Show what differs from this earlier output: a marker''s hash, or a file')
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Only re-encode: omit nothing')
            [CompletionResult]::new('-z', '-z', [CompletionResultType]::ParameterName, 'Read gzip and zstd input; other input is read as it is')
            [CompletionResult]::new('--decompress', '--decompress', [CompletionResultType]::ParameterName, 'Read gzip and zstd input; other input is read as it is')
            [CompletionResult]::new('--merge', '--merge', [CompletionResultType]::ParameterName, 'Read the files as one log, in order of time, with each line after its file''s name; implies -z')
            [CompletionResult]::new('--follow', '--follow', [CompletionResultType]::ParameterName, 'For a stream that does not end: print new kinds of line at once, and repeats as counts')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object for each input: format, hash, lossless, tokens_in, tokens_out, estimated, output')
            [CompletionResult]::new('--stats', '--stats', [CompletionResultType]::ParameterName, 'Print the token counts on stderr')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('retrieve', 'retrieve', [CompletionResultType]::ParameterValue, 'Print an original, or part of it')
            [CompletionResult]::new('expand', 'expand', [CompletionResultType]::ParameterValue, 'Undo a lossless form; anything else passes unchanged')
            [CompletionResult]::new('diff', 'diff', [CompletionResultType]::ParameterValue, 'Show the output beside the original, with dropped lines marked `-`')
            [CompletionResult]::new('savings', 'savings', [CompletionResultType]::ParameterValue, 'Report the tokens saved, net of retrievals')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the stored originals')
            [CompletionResult]::new('forget', 'forget', [CompletionResultType]::ParameterValue, 'Erase a stored original, or everything')
            [CompletionResult]::new('gc', 'gc', [CompletionResultType]::ParameterValue, 'Prune old originals now')
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Run a command and shorten its output, keeping its exit status')
            [CompletionResult]::new('hook', 'hook', [CompletionResultType]::ParameterValue, 'Answer an agent''s hook request on stdin')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Install the hook in an agent''s settings, or remove it')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Check the installation, the store and each agent''s hook')
            [CompletionResult]::new('mcp', 'mcp', [CompletionResultType]::ParameterValue, 'Serve the Model Context Protocol over stdio')
            [CompletionResult]::new('messages', 'messages', [CompletionResultType]::ParameterValue, 'Shorten the tool results in a chat request body')
            [CompletionResult]::new('proxy', 'proxy', [CompletionResultType]::ParameterValue, 'Serve an HTTP proxy on loopback that shortens the tool results in every chat request')
            [CompletionResult]::new('wrap', 'wrap', [CompletionResultType]::ParameterValue, 'Run an agent through a proxy of its own, changing none of its settings')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Print the man page')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            break
        }
        'headroom;retrieve' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--lines', '--lines', [CompletionResultType]::ParameterName, 'Only these lines, counted from 1: A-B, A- or A, or several with commas between')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only the lines that match, with their numbers')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Lines of context around each --grep match')
            [CompletionResult]::new('--context', '--context', [CompletionResultType]::ParameterName, 'Lines of context around each --grep match')
            [CompletionResult]::new('-B', '-B ', [CompletionResultType]::ParameterName, 'Lines of context before each --grep match')
            [CompletionResult]::new('--before-context', '--before-context', [CompletionResultType]::ParameterName, 'Lines of context before each --grep match')
            [CompletionResult]::new('-A', '-A ', [CompletionResultType]::ParameterName, 'Lines of context after each --grep match')
            [CompletionResult]::new('--after-context', '--after-context', [CompletionResultType]::ParameterName, 'Lines of context after each --grep match')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Only the events from this time on, such as 14:03, 2031-03-09T14:03:09, or 5m before the log''s end')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Only the events up to and including this time')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Only what best matches this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Only what best matches this question')
            [CompletionResult]::new('--sql', '--sql', [CompletionResultType]::ParameterName, 'Run one SQLite SELECT on the table `rows`: line, text, each named field, and for logs time, level and kind')
            [CompletionResult]::new('--path', '--path', [CompletionResultType]::ParameterName, 'Only the JSON values at this pointer, such as /items/3/name or /items/*/id')
            [CompletionResult]::new('--source', '--source', [CompletionResultType]::ParameterName, 'Only this file of a timeline from --merge, as it was')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Shorten the result to this many tokens [default for --sql and --query: 2000]')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Shorten the result to this many tokens [default for --sql and --query: 2000]')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Let --grep match in any letter case')
            [CompletionResult]::new('--ignore-case', '--ignore-case', [CompletionResultType]::ParameterName, 'Let --grep match in any letter case')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Print all that --grep or a window finds, and not only the first 5000 tokens')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;expand' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;diff' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Read the input as this format, whatever it looks like')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print the fate of every line of the original, and the reason for it, as JSON')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Only re-encode: omit nothing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;savings' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Only the last stretch of time, such as 90m, 12h, 7d or 4w')
            [CompletionResult]::new('--by', '--by', [CompletionResultType]::ParameterName, 'What to break the totals down by')
            [CompletionResult]::new('--replay', '--replay', [CompletionResultType]::ParameterName, 'Say what would have been saved in these transcripts, folders or request bodies; stores nothing [default: those of Claude Code and Codex]')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print the totals as JSON')
            [CompletionResult]::new('--rereads', '--rereads', [CompletionResultType]::ParameterName, 'Fold what a file read repeats from an earlier one, and thin its line numbers [default]')
            [CompletionResult]::new('--exact-reads', '--exact-reads', [CompletionResultType]::ParameterName, 'Keep file reads byte for byte')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;list' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;forget' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Erase every original, what was sent to models, and the savings ledger')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;gc' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;run' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Read the input as this format, whatever it looks like')
            [CompletionResult]::new('--against', '--against', [CompletionResultType]::ParameterName, 'Show what differs from this earlier output: a marker''s hash, or a file')
            [CompletionResult]::new('--fit', '--fit', [CompletionResultType]::ParameterName, 'Keep the output within what this agent shows of a command')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Only re-encode: omit nothing')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object for each input: format, hash, lossless, tokens_in, tokens_out, estimated, output')
            [CompletionResult]::new('--stats', '--stats', [CompletionResultType]::ParameterName, 'Print the token counts on stderr')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;hook' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--include', '--include', [CompletionResultType]::ParameterName, 'Shorten only these commands, even if they read files: ''cargo,kubectl logs'' (repeatable)')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these commands alone: ''terraform,git show'' (repeatable)')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Read the input as this format, whatever it looks like')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Only re-encode: omit nothing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;init' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--include', '--include', [CompletionResultType]::ParameterName, 'Shorten only these commands, even if they read files: ''cargo,kubectl logs'' (repeatable)')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these commands alone: ''terraform,git show'' (repeatable)')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Read the input as this format, whatever it looks like')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--undo', '--undo', [CompletionResultType]::ParameterName, 'Remove the hook, and nothing else')
            [CompletionResult]::new('--rewrite', '--rewrite', [CompletionResultType]::ParameterName, 'Also wrap commands in `headroom run`; your permission rules then see the wrapper')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change the settings of the project in this directory, not the user''s')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'Show the change without making it')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Show the change without making it')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Only re-encode: omit nothing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;doctor' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;mcp' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Read the input as this format, whatever it looks like')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Only re-encode: omit nothing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;messages' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--role', '--role', [CompletionResultType]::ParameterName, 'Shorten the text of these roles too')
            [CompletionResult]::new('--include', '--include', [CompletionResultType]::ParameterName, 'Shorten only these commands, even if they read files: ''cargo,kubectl logs'' (repeatable)')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these commands alone: ''terraform,git show'' (repeatable)')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Read the input as this format, whatever it looks like')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--exact-reads', '--exact-reads', [CompletionResultType]::ParameterName, 'Keep file reads byte for byte')
            [CompletionResult]::new('--rereads', '--rereads', [CompletionResultType]::ParameterName, 'Fold what a file read repeats from an earlier one, and thin its line numbers [default]')
            [CompletionResult]::new('--retire', '--retire', [CompletionResultType]::ParameterName, 'Turn old results into stubs that the model can retrieve, when the prompt cache allows')
            [CompletionResult]::new('--defer-tools', '--defer-tools', [CompletionResultType]::ParameterName, 'Switch on the provider''s tool search for a long list of tools')
            [CompletionResult]::new('--can-retrieve', '--can-retrieve', [CompletionResultType]::ParameterName, 'Take it that the model can retrieve, though no tool of its looks like a shell or like ours')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Only re-encode: omit nothing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;proxy' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--port', '--port', [CompletionResultType]::ParameterName, 'The port on 127.0.0.1; 0 takes any free one')
            [CompletionResult]::new('--upstream', '--upstream', [CompletionResultType]::ParameterName, 'Send every request to this server [default: the one that the client would have used]')
            [CompletionResult]::new('--include', '--include', [CompletionResultType]::ParameterName, 'Shorten only these commands, even if they read files: ''cargo,kubectl logs'' (repeatable)')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these commands alone: ''terraform,git show'' (repeatable)')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Read the input as this format, whatever it looks like')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--exact-reads', '--exact-reads', [CompletionResultType]::ParameterName, 'Keep file reads byte for byte')
            [CompletionResult]::new('--rereads', '--rereads', [CompletionResultType]::ParameterName, 'Fold what a file read repeats from an earlier one, and thin its line numbers [default]')
            [CompletionResult]::new('--retire', '--retire', [CompletionResultType]::ParameterName, 'Turn old results into stubs that the model can retrieve, when the prompt cache allows')
            [CompletionResult]::new('--defer-tools', '--defer-tools', [CompletionResultType]::ParameterName, 'Switch on the provider''s tool search for a long list of tools')
            [CompletionResult]::new('--can-retrieve', '--can-retrieve', [CompletionResultType]::ParameterName, 'Take it that the model can retrieve, though no tool of its looks like a shell or like ours')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Only re-encode: omit nothing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;wrap' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--upstream', '--upstream', [CompletionResultType]::ParameterName, 'Send every request to this server [default: the one that the client would have used]')
            [CompletionResult]::new('--include', '--include', [CompletionResultType]::ParameterName, 'Shorten only these commands, even if they read files: ''cargo,kubectl logs'' (repeatable)')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these commands alone: ''terraform,git show'' (repeatable)')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Never print more than this many tokens, markers included')
            [CompletionResult]::new('-k', '-k', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Always keep the lines or records that match (repeatable)')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--query', '--query', [CompletionResultType]::ParameterName, 'Favour what bears on this question')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Read the input as this format, whatever it looks like')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('--exact-reads', '--exact-reads', [CompletionResultType]::ParameterName, 'Keep file reads byte for byte')
            [CompletionResult]::new('--rereads', '--rereads', [CompletionResultType]::ParameterName, 'Fold what a file read repeats from an earlier one, and thin its line numbers [default]')
            [CompletionResult]::new('--retire', '--retire', [CompletionResultType]::ParameterName, 'Turn old results into stubs that the model can retrieve, when the prompt cache allows')
            [CompletionResult]::new('--defer-tools', '--defer-tools', [CompletionResultType]::ParameterName, 'Switch on the provider''s tool search for a long list of tools')
            [CompletionResult]::new('--can-retrieve', '--can-retrieve', [CompletionResultType]::ParameterName, 'Take it that the model can retrieve, though no tool of its looks like a shell or like ours')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Only re-encode: omit nothing')
            [CompletionResult]::new('--skip-managed-settings', '--skip-managed-settings', [CompletionResultType]::ParameterName, 'Use the proxy for Claude Code even if that turns off your organisation''s managed settings')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;man' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'headroom;completions' {
            [CompletionResult]::new('--store', '--store', [CompletionResultType]::ParameterName, 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]')
            [CompletionResult]::new('--store-days', '--store-days', [CompletionResultType]::ParameterName, 'Prune originals this many days after their last use [default: 30]')
            [CompletionResult]::new('--store-size', '--store-size', [CompletionResultType]::ParameterName, 'Prune the least recently used originals past this size [default: 2G]')
            [CompletionResult]::new('--no-store', '--no-store', [CompletionResultType]::ParameterName, 'Write nothing to disk, and so omit nothing')
            [CompletionResult]::new('--disable', '--disable', [CompletionResultType]::ParameterName, 'Pass everything through unchanged, as `cat` does')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
