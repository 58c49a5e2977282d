#!/bin/bash
# The whole suite finds nothing in the clean server, though every answer comes twice.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/helpers.sh"

nearmiss 0 run "$vault" --set-file psk=psk --jobs 2 -- "$clean" 127.0.0.1 '{port}' psk --twice
expect '.findings == [] and .uncounted == 0'
expect '.coverage.svcov >= 0.97 and .ambiguous < 0.05 * .cases'
expect 'all(.reply_rules[]; .violated == 0)'
expect '.rules[] | select(.id == "header.reserved") | .tolerated > 0 and .refused == 0'
expect '.rules[] | select(.id == "token.current") | .refused == .violated'

nearmiss 3 run "$vault" --set psk=another-key --rule order.hello -- "$clean" 127.0.0.1 '{port}' psk
expect '.error | tostring | contains("refused the valid conversation at step 2")'
expect '.error | tostring | contains("--set psk=") and (contains("another-key") | not)'
