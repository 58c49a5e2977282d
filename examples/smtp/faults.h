/* The planted faults, which examples/README.md lists. Without DEMO_FAULTS none is compiled in. */
#pragma once

#ifdef DEMO_FAULTS

#include "text.h"

/* Marks a statement that only the faulty server has. */
#define PLANTED(...) __VA_ARGS__

/* Bookkeeping that the faults rely on. */
void faults_start_server(void);
void faults_start_session(void);
void open_envelope(void);
void add_to_envelope(Text local_part);
void close_envelope(void);

/* One fault each. */
void log_sender(Text argument);
void fold_domain(Text argument);
void skip_blanks(Text line);
void pack_address(Text argument);
void share_quota(unsigned quota, unsigned recipients);
void abandon_envelope(void);
void deliver_mail(void);
void measure_quoted(Text argument);
bool may_add_recipient(bool greeted, bool has_sender);
const char *explain_rset(void);

#else

#define PLANTED(...)

#endif
