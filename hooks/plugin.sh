#!/bin/sh
# What the plugin's hooks and its mod run. A plugin cannot build a program, so this hands over to
# the installed one. Only the mod gives arguments.
PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin
if command -v tare-hook >/dev/null; then
    [ $# -gt 0 ] || set -- --scope=plugin
    exec tare-hook "$@"
fi

# Only a prompt's reply is sure to reach the user, and the mark keeps it to one time.
case $(cat) in
*'"hook_event_name":"UserPromptSubmit"'*) ;;
*) exit 0 ;;
esac
if [ -n "${CLAUDE_PLUGIN_DATA-}" ] && mkdir -p "$CLAUDE_PLUGIN_DATA" && mkdir "$CLAUDE_PLUGIN_DATA/told"; then
    echo '{"systemMessage":"The tare plugin does nothing until tare-hook is installed: run ./install.sh in a clone of tare."}'
fi 2>/dev/null
exit 0
