#!/bin/bash
# Each planted fault is one finding, which replays with other nonces and keys and holds no secret.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/helpers.sh"

nearmiss 1 run "$vault" --set-file psk=psk -o out \
    --rule name.size --rule value.length --rule needs.echo --rule token.current \
    -- "$faulty" 127.0.0.1 '{port}' psk
expect '[.findings[] | select(.confirmed) | "\(.kind) \(.rule)"] | sort ==
        ["accepted token.current", "crash name.size", "crash needs.echo", "crash value.length"]'
expect '.findings | length == 4'

if grep -rqF -e "$psk" -e "$(printf %s "$psk" | od -An -tx1 | tr -d ' \n')" out result.json stderr; then
    fail "the psk was written out"
fi

sibling=$(jq -r '.findings[] | select(.rule == "needs.echo") | .case' result.json)
jq -e '[.steps[] | select(.send == "open")] | length == 2' "$sibling" >/dev/null ||
    fail "the case for needs.echo does not open two exchanges"

for _ in {1..10}; do
    nearmiss 1 replay out/findings --set-file psk=psk \
        -- "$faulty" 127.0.0.1 '{port}' psk --record wire
    expect '.expected == 4 and .repeated == 4'
done
# Past the 17 bytes of the header, so that it is the nonces and the cipher text that differ.
(($(wc -l <wire) >= 10 * 4 * 3)) || fail "the server recorded too few datagrams"
[[ -z $(cut -c 35- wire | sort | uniq -d) ]] || fail "a body was sent twice"

nearmiss 0 replay out/findings --set-file psk=psk -- "$clean" 127.0.0.1 '{port}' psk
expect '.expected == 4 and .repeated == 0'
