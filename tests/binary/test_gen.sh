#!/bin/bash
# The suites of both binary specs break nearly every rule alone, and few cases read as another.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/helpers.sh"

nearmiss 0 gen "$vault" --set-file psk=psk
expect '.coverage.svcov >= 0.97 and .ambiguous < 0.05 * .cases and .uncounted == 0'

nearmiss 0 gen "$here/meter.nm"
expect '.coverage.svcov == 1 and .uncounted == 0'
