# tare: when a command fails, shorten its output. The exit code stays as it is.
# shellcheck shell=bash
__tare() { { local rc=$?
  [ "$rc" = 0 ] || [ "${ZSH_SUBSHELL:-0}" != 0 ] || TARE_HOOK squeeze "$rc" "${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}" || :
  return "$rc"; } 2>/dev/null; }
if [ -n "${ZSH_VERSION-}" ]; then
  [ -n "${__tare_on-}" ] || zshexit_functions+=(__tare)
  __tare_on=1
else
  __tare_chain() { case ${3-} in *__tare*) ;; *) trap '{ __tare && :; } 2>/dev/null
'"${3-}" EXIT ;; esac; }
  eval "__tare_chain $(trap -p EXIT)"
fi
