/* The files of assets/, which the build embeds. */
#pragma once

#include "base/bytes.h"

extern const Bytes report_css, report_js;
