# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_headroom_global_optspecs
    string join \n q/query= b/budget= k/keep= drop= redact lossless format= against= z/decompress merge zone= follow json stats config= store= no-store store-days= store-size= disable h/help V/version
end

function __fish_headroom_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_headroom_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_headroom_using_subcommand
    set -l cmd (__fish_headroom_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c headroom -n "__fish_headroom_needs_command" -s q -l query -d 'Favour what bears on this question' -r
complete -c headroom -n "__fish_headroom_needs_command" -s b -l budget -d 'Never print more than this many tokens, markers included' -r
complete -c headroom -n "__fish_headroom_needs_command" -s k -l keep -d 'Always keep the lines or records that match (repeatable)' -r
complete -c headroom -n "__fish_headroom_needs_command" -l drop -d 'Take the lines or records that match for noise; --keep wins (repeatable)' -r
complete -c headroom -n "__fish_headroom_needs_command" -l format -d 'Read the input as this format, whatever it looks like' -r -f -a "log\t'Service logs: plain, syslog, logfmt, access logs and JSON Lines'
json\t'JSON, and JSON Lines that are not a log'
build\t'Build, test and CI output'
search\t'grep hits and file lists'
table\t'CSV, TSV and aligned columns'
yaml\t'YAML'
xml\t'XML'
notebook\t'A Jupyter notebook'
diff\t'Patches and git log'
code\t'Source code, or a lone stack trace'
prose\t'Prose and Markdown'
html\t'A web page'
snapshot\t'A browser\'s accessibility tree'
text\t'Any other text'
binary\t'Not text: always passed unchanged'"
complete -c headroom -n "__fish_headroom_needs_command" -l against -d 'Show what differs from this earlier output: a marker\'s hash, or a file' -r -F
complete -c headroom -n "__fish_headroom_needs_command" -l zone -d 'With --merge, the zone of the files whose times give none: UTC, or an offset such as +02:00' -r
complete -c headroom -n "__fish_headroom_needs_command" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_needs_command" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_needs_command" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_needs_command" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_needs_command" -l redact -d 'Mask credentials before they reach the output or the store'
complete -c headroom -n "__fish_headroom_needs_command" -l lossless -d 'Only re-encode: omit nothing'
complete -c headroom -n "__fish_headroom_needs_command" -s z -l decompress -d 'Read gzip and zstd input; other input is read as it is'
complete -c headroom -n "__fish_headroom_needs_command" -l merge -d 'Read the files as one log, in order of time, with each line after its file\'s name; implies -z'
complete -c headroom -n "__fish_headroom_needs_command" -l follow -d 'For a stream that does not end: print new kinds of line at once, and repeats as counts'
complete -c headroom -n "__fish_headroom_needs_command" -l json -d 'Print one JSON object for each input: format, hash, lossless, tokens_in, tokens_out, estimated, output'
complete -c headroom -n "__fish_headroom_needs_command" -l stats -d 'Print the token counts on stderr'
complete -c headroom -n "__fish_headroom_needs_command" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_needs_command" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_needs_command" -s V -l version -d 'Print version'
complete -c headroom -n "__fish_headroom_needs_command" -a "retrieve" -d 'Print an original, or part of it'
complete -c headroom -n "__fish_headroom_needs_command" -a "expand" -d 'Undo a lossless form; anything else passes unchanged'
complete -c headroom -n "__fish_headroom_needs_command" -a "diff" -d 'Show the output beside the original, with dropped lines marked `-`'
complete -c headroom -n "__fish_headroom_needs_command" -a "savings" -d 'Report the tokens saved, net of retrievals'
complete -c headroom -n "__fish_headroom_needs_command" -a "list" -d 'List the stored originals'
complete -c headroom -n "__fish_headroom_needs_command" -a "forget" -d 'Erase a stored original, or everything'
complete -c headroom -n "__fish_headroom_needs_command" -a "gc" -d 'Prune old originals now'
complete -c headroom -n "__fish_headroom_needs_command" -a "run" -d 'Run a command and shorten its output, keeping its exit status'
complete -c headroom -n "__fish_headroom_needs_command" -a "hook" -d 'Answer an agent\'s hook request on stdin'
complete -c headroom -n "__fish_headroom_needs_command" -a "init" -d 'Install the hook in an agent\'s settings, or remove it'
complete -c headroom -n "__fish_headroom_needs_command" -a "doctor" -d 'Check the installation, the settings, the store and each agent\'s hook'
complete -c headroom -n "__fish_headroom_needs_command" -a "trust" -d 'Approve this project\'s headroom.toml, as it is now'
complete -c headroom -n "__fish_headroom_needs_command" -a "mcp" -d 'Serve the Model Context Protocol over stdio'
complete -c headroom -n "__fish_headroom_needs_command" -a "messages" -d 'Shorten the tool results in a chat request body'
complete -c headroom -n "__fish_headroom_needs_command" -a "proxy" -d 'Serve an HTTP proxy on loopback that shortens the tool results in every chat request'
complete -c headroom -n "__fish_headroom_needs_command" -a "wrap" -d 'Run an agent through a proxy of its own, changing none of its settings'
complete -c headroom -n "__fish_headroom_needs_command" -a "man" -d 'Print the man page'
complete -c headroom -n "__fish_headroom_needs_command" -a "completions" -d 'Print a shell\'s completion script'
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l lines -d 'Only these lines, counted from 1: A-B, A- or A, or several with commas between' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l grep -d 'Only the lines that match, with their numbers' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -s C -l context -d 'Lines of context around each --grep match' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -s B -l before-context -d 'Lines of context before each --grep match' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -s A -l after-context -d 'Lines of context after each --grep match' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l since -d 'Only the events from this time on, such as 14:03, 2031-03-09T14:03:09, or 5m before the log\'s end' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l until -d 'Only the events up to and including this time' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -s q -l query -d 'Only what best matches this question' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l sql -d 'Run one SQLite SELECT on the table `rows`: line, text, each named field, and for logs time, level and kind' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l path -d 'Only the JSON values at this pointer, such as /items/3/name or /items/*/id' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l source -d 'Only this file of a timeline from --merge, as it was' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -s b -l budget -d 'Shorten the result to this many tokens [default for --sql and --query: 2000]' -r
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -s i -l ignore-case -d 'Let --grep match in any letter case'
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -l all -d 'Print all that --grep or a window finds, and not only the first 5000 tokens'
complete -c headroom -n "__fish_headroom_using_subcommand retrieve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand expand" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand expand" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand expand" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand expand" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand expand" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand expand" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand expand" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand diff" -s q -l query -d 'Favour what bears on this question' -r
complete -c headroom -n "__fish_headroom_using_subcommand diff" -s b -l budget -d 'Never print more than this many tokens, markers included' -r
complete -c headroom -n "__fish_headroom_using_subcommand diff" -s k -l keep -d 'Always keep the lines or records that match (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l drop -d 'Take the lines or records that match for noise; --keep wins (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l format -d 'Read the input as this format, whatever it looks like' -r -f -a "log\t'Service logs: plain, syslog, logfmt, access logs and JSON Lines'
json\t'JSON, and JSON Lines that are not a log'
build\t'Build, test and CI output'
search\t'grep hits and file lists'
table\t'CSV, TSV and aligned columns'
yaml\t'YAML'
xml\t'XML'
notebook\t'A Jupyter notebook'
diff\t'Patches and git log'
code\t'Source code, or a lone stack trace'
prose\t'Prose and Markdown'
html\t'A web page'
snapshot\t'A browser\'s accessibility tree'
text\t'Any other text'
binary\t'Not text: always passed unchanged'"
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l json -d 'Print the fate of every line of the original, and the reason for it, as JSON'
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l redact -d 'Mask credentials before they reach the output or the store'
complete -c headroom -n "__fish_headroom_using_subcommand diff" -l lossless -d 'Only re-encode: omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand diff" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l since -d 'Only the last stretch of time, such as 90m, 12h, 7d or 4w' -r
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l by -d 'What to break the totals down by' -r -f -a "day\t''
format\t''
command\t''"
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l replay -d 'Say what would have been saved in these transcripts, folders or request bodies; stores nothing [default: those of Claude Code and Codex]' -r -F
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l json -d 'Print the totals as JSON'
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l rereads -d 'Fold what a file read repeats from an earlier one, and thin its line numbers [default]'
complete -c headroom -n "__fish_headroom_using_subcommand savings" -l exact-reads -d 'Keep file reads byte for byte'
complete -c headroom -n "__fish_headroom_using_subcommand savings" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand list" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand list" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand list" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand list" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand list" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand list" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand list" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand forget" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand forget" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand forget" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand forget" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand forget" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand forget" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand forget" -l all -d 'Erase every original, what was sent to models, and the savings ledger'
complete -c headroom -n "__fish_headroom_using_subcommand forget" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand gc" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand gc" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand gc" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand gc" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand gc" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand gc" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand gc" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand run" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand run" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand run" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand run" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand run" -s q -l query -d 'Favour what bears on this question' -r
complete -c headroom -n "__fish_headroom_using_subcommand run" -s b -l budget -d 'Never print more than this many tokens, markers included' -r
complete -c headroom -n "__fish_headroom_using_subcommand run" -s k -l keep -d 'Always keep the lines or records that match (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand run" -l drop -d 'Take the lines or records that match for noise; --keep wins (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand run" -l format -d 'Read the input as this format, whatever it looks like' -r -f -a "log\t'Service logs: plain, syslog, logfmt, access logs and JSON Lines'
json\t'JSON, and JSON Lines that are not a log'
build\t'Build, test and CI output'
search\t'grep hits and file lists'
table\t'CSV, TSV and aligned columns'
yaml\t'YAML'
xml\t'XML'
notebook\t'A Jupyter notebook'
diff\t'Patches and git log'
code\t'Source code, or a lone stack trace'
prose\t'Prose and Markdown'
html\t'A web page'
snapshot\t'A browser\'s accessibility tree'
text\t'Any other text'
binary\t'Not text: always passed unchanged'"
complete -c headroom -n "__fish_headroom_using_subcommand run" -l against -d 'Show what differs from this earlier output: a marker\'s hash, or a file' -r -F
complete -c headroom -n "__fish_headroom_using_subcommand run" -l fit -d 'Keep the output within what this agent shows of a command' -r -f -a "claude\t'Claude Code'
codex\t'OpenAI Codex CLI'
gemini\t'Gemini CLI'
copilot\t'GitHub Copilot CLI'
cursor\t'Cursor'
opencode\t'OpenCode'"
complete -c headroom -n "__fish_headroom_using_subcommand run" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand run" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand run" -l redact -d 'Mask credentials before they reach the output or the store'
complete -c headroom -n "__fish_headroom_using_subcommand run" -l lossless -d 'Only re-encode: omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand run" -l json -d 'Print one JSON object for each input: format, hash, lossless, tokens_in, tokens_out, estimated, output'
complete -c headroom -n "__fish_headroom_using_subcommand run" -l stats -d 'Print the token counts on stderr'
complete -c headroom -n "__fish_headroom_using_subcommand run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l include -d 'Shorten only these commands, even if they read files: \'cargo,kubectl logs\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l exclude -d 'Leave these commands alone: \'terraform,git show\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -s b -l budget -d 'Never print more than this many tokens, markers included' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -s k -l keep -d 'Always keep the lines or records that match (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l drop -d 'Take the lines or records that match for noise; --keep wins (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -s q -l query -d 'Favour what bears on this question' -r
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l format -d 'Read the input as this format, whatever it looks like' -r -f -a "log\t'Service logs: plain, syslog, logfmt, access logs and JSON Lines'
json\t'JSON, and JSON Lines that are not a log'
build\t'Build, test and CI output'
search\t'grep hits and file lists'
table\t'CSV, TSV and aligned columns'
yaml\t'YAML'
xml\t'XML'
notebook\t'A Jupyter notebook'
diff\t'Patches and git log'
code\t'Source code, or a lone stack trace'
prose\t'Prose and Markdown'
html\t'A web page'
snapshot\t'A browser\'s accessibility tree'
text\t'Any other text'
binary\t'Not text: always passed unchanged'"
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l redact -d 'Mask credentials before they reach the output or the store'
complete -c headroom -n "__fish_headroom_using_subcommand hook" -l lossless -d 'Only re-encode: omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand hook" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand init" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -l include -d 'Shorten only these commands, even if they read files: \'cargo,kubectl logs\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -l exclude -d 'Leave these commands alone: \'terraform,git show\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -s b -l budget -d 'Never print more than this many tokens, markers included' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -s k -l keep -d 'Always keep the lines or records that match (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -l drop -d 'Take the lines or records that match for noise; --keep wins (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -s q -l query -d 'Favour what bears on this question' -r
complete -c headroom -n "__fish_headroom_using_subcommand init" -l format -d 'Read the input as this format, whatever it looks like' -r -f -a "log\t'Service logs: plain, syslog, logfmt, access logs and JSON Lines'
json\t'JSON, and JSON Lines that are not a log'
build\t'Build, test and CI output'
search\t'grep hits and file lists'
table\t'CSV, TSV and aligned columns'
yaml\t'YAML'
xml\t'XML'
notebook\t'A Jupyter notebook'
diff\t'Patches and git log'
code\t'Source code, or a lone stack trace'
prose\t'Prose and Markdown'
html\t'A web page'
snapshot\t'A browser\'s accessibility tree'
text\t'Any other text'
binary\t'Not text: always passed unchanged'"
complete -c headroom -n "__fish_headroom_using_subcommand init" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand init" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand init" -l undo -d 'Remove the hook, and nothing else'
complete -c headroom -n "__fish_headroom_using_subcommand init" -l rewrite -d 'Also wrap commands in `headroom run`; your permission rules then see the wrapper'
complete -c headroom -n "__fish_headroom_using_subcommand init" -l project -d 'Change the settings of the project in this directory, not the user\'s'
complete -c headroom -n "__fish_headroom_using_subcommand init" -s n -l dry-run -d 'Show the change without making it'
complete -c headroom -n "__fish_headroom_using_subcommand init" -l redact -d 'Mask credentials before they reach the output or the store'
complete -c headroom -n "__fish_headroom_using_subcommand init" -l lossless -d 'Only re-encode: omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand init" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand doctor" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand doctor" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand doctor" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand doctor" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand doctor" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand doctor" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand doctor" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand trust" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand trust" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand trust" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand trust" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand trust" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand trust" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand trust" -l undo -d 'Take the approval back'
complete -c headroom -n "__fish_headroom_using_subcommand trust" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -s b -l budget -d 'Never print more than this many tokens, markers included' -r
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -s k -l keep -d 'Always keep the lines or records that match (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l drop -d 'Take the lines or records that match for noise; --keep wins (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -s q -l query -d 'Favour what bears on this question' -r
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l format -d 'Read the input as this format, whatever it looks like' -r -f -a "log\t'Service logs: plain, syslog, logfmt, access logs and JSON Lines'
json\t'JSON, and JSON Lines that are not a log'
build\t'Build, test and CI output'
search\t'grep hits and file lists'
table\t'CSV, TSV and aligned columns'
yaml\t'YAML'
xml\t'XML'
notebook\t'A Jupyter notebook'
diff\t'Patches and git log'
code\t'Source code, or a lone stack trace'
prose\t'Prose and Markdown'
html\t'A web page'
snapshot\t'A browser\'s accessibility tree'
text\t'Any other text'
binary\t'Not text: always passed unchanged'"
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l redact -d 'Mask credentials before they reach the output or the store'
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -l lossless -d 'Only re-encode: omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand mcp" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l role -d 'Shorten the text of these roles too' -r -f -a "system\t''
user\t''
assistant\t''"
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l include -d 'Shorten only these commands, even if they read files: \'cargo,kubectl logs\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l exclude -d 'Leave these commands alone: \'terraform,git show\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -s q -l query -d 'Favour what bears on this question' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -s b -l budget -d 'Never print more than this many tokens, markers included' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -s k -l keep -d 'Always keep the lines or records that match (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l drop -d 'Take the lines or records that match for noise; --keep wins (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l format -d 'Read the input as this format, whatever it looks like' -r -f -a "log\t'Service logs: plain, syslog, logfmt, access logs and JSON Lines'
json\t'JSON, and JSON Lines that are not a log'
build\t'Build, test and CI output'
search\t'grep hits and file lists'
table\t'CSV, TSV and aligned columns'
yaml\t'YAML'
xml\t'XML'
notebook\t'A Jupyter notebook'
diff\t'Patches and git log'
code\t'Source code, or a lone stack trace'
prose\t'Prose and Markdown'
html\t'A web page'
snapshot\t'A browser\'s accessibility tree'
text\t'Any other text'
binary\t'Not text: always passed unchanged'"
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l as-proxy -d 'As the proxy does, take it that a request with no list of tools cannot retrieve'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l exact-reads -d 'Keep file reads byte for byte'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l rereads -d 'Fold what a file read repeats from an earlier one, and thin its line numbers [default]'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l retire -d 'Turn old results into stubs that the model can retrieve, when the prompt cache allows'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l defer-tools -d 'Switch on the provider\'s tool search for a long list of tools'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l can-retrieve -d 'Take it that the model can retrieve, though no tool of its looks like a shell or like ours'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l redact -d 'Mask credentials before they reach the output or the store'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -l lossless -d 'Only re-encode: omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand messages" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l port -d 'The port on 127.0.0.1; 0 takes any free one' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l upstream -d 'Send every request to this server [default: the one that the client would have used]' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l include -d 'Shorten only these commands, even if they read files: \'cargo,kubectl logs\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l exclude -d 'Leave these commands alone: \'terraform,git show\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -s b -l budget -d 'Never print more than this many tokens, markers included' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -s k -l keep -d 'Always keep the lines or records that match (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l drop -d 'Take the lines or records that match for noise; --keep wins (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -s q -l query -d 'Favour what bears on this question' -r
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l format -d 'Read the input as this format, whatever it looks like' -r -f -a "log\t'Service logs: plain, syslog, logfmt, access logs and JSON Lines'
json\t'JSON, and JSON Lines that are not a log'
build\t'Build, test and CI output'
search\t'grep hits and file lists'
table\t'CSV, TSV and aligned columns'
yaml\t'YAML'
xml\t'XML'
notebook\t'A Jupyter notebook'
diff\t'Patches and git log'
code\t'Source code, or a lone stack trace'
prose\t'Prose and Markdown'
html\t'A web page'
snapshot\t'A browser\'s accessibility tree'
text\t'Any other text'
binary\t'Not text: always passed unchanged'"
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l exact-reads -d 'Keep file reads byte for byte'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l rereads -d 'Fold what a file read repeats from an earlier one, and thin its line numbers [default]'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l retire -d 'Turn old results into stubs that the model can retrieve, when the prompt cache allows'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l defer-tools -d 'Switch on the provider\'s tool search for a long list of tools'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l can-retrieve -d 'Take it that the model can retrieve, though no tool of its looks like a shell or like ours'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l redact -d 'Mask credentials before they reach the output or the store'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -l lossless -d 'Only re-encode: omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand proxy" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l upstream -d 'Send every request to this server [default: the one that the client would have used]' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l include -d 'Shorten only these commands, even if they read files: \'cargo,kubectl logs\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l exclude -d 'Leave these commands alone: \'terraform,git show\' (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -s b -l budget -d 'Never print more than this many tokens, markers included' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -s k -l keep -d 'Always keep the lines or records that match (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l drop -d 'Take the lines or records that match for noise; --keep wins (repeatable)' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -s q -l query -d 'Favour what bears on this question' -r
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l format -d 'Read the input as this format, whatever it looks like' -r -f -a "log\t'Service logs: plain, syslog, logfmt, access logs and JSON Lines'
json\t'JSON, and JSON Lines that are not a log'
build\t'Build, test and CI output'
search\t'grep hits and file lists'
table\t'CSV, TSV and aligned columns'
yaml\t'YAML'
xml\t'XML'
notebook\t'A Jupyter notebook'
diff\t'Patches and git log'
code\t'Source code, or a lone stack trace'
prose\t'Prose and Markdown'
html\t'A web page'
snapshot\t'A browser\'s accessibility tree'
text\t'Any other text'
binary\t'Not text: always passed unchanged'"
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l exact-reads -d 'Keep file reads byte for byte'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l rereads -d 'Fold what a file read repeats from an earlier one, and thin its line numbers [default]'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l retire -d 'Turn old results into stubs that the model can retrieve, when the prompt cache allows'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l defer-tools -d 'Switch on the provider\'s tool search for a long list of tools'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l can-retrieve -d 'Take it that the model can retrieve, though no tool of its looks like a shell or like ours'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l redact -d 'Mask credentials before they reach the output or the store'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l lossless -d 'Only re-encode: omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -l skip-managed-settings -d 'Use the proxy for Claude Code even if that turns off your organisation\'s managed settings'
complete -c headroom -n "__fish_headroom_using_subcommand wrap" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand man" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand man" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand man" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand man" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand man" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand man" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand man" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c headroom -n "__fish_headroom_using_subcommand completions" -l config -d 'Read this file of settings, after your own and the project\'s headroom.toml' -r
complete -c headroom -n "__fish_headroom_using_subcommand completions" -l store -d 'The SQLite file for originals [default: headroom-filter/store.db in the state directory]' -r
complete -c headroom -n "__fish_headroom_using_subcommand completions" -l store-days -d 'Prune originals this many days after their last use [default: 30]' -r
complete -c headroom -n "__fish_headroom_using_subcommand completions" -l store-size -d 'Prune the least recently used originals past this size [default: 2G]' -r
complete -c headroom -n "__fish_headroom_using_subcommand completions" -l no-store -d 'Write nothing to disk, and so omit nothing'
complete -c headroom -n "__fish_headroom_using_subcommand completions" -l disable -d 'Pass everything through unchanged, as `cat` does'
complete -c headroom -n "__fish_headroom_using_subcommand completions" -s h -l help -d 'Print help (see more with \'--help\')'
