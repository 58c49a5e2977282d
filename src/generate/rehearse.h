/* Plays a case with no server: the spec's sample replies answer the valid steps, and the step
 * under test is taken to be refused once it breaks a rule. */
#pragma once

#include "case/case_file.h"
#include "case/session.h"

typedef enum {
    REHEARSE_TO_FOCUS,      /* stop before the step under test, with nothing pending */
    REHEARSE_THROUGH_FOCUS, /* stop once the judge has seen that step */
    REHEARSE_TO_END,
} Stage;

/* Returns TURN_DONE if it got that far. `transcript` may be NULL. */
Turn rehearse(Session *session, Stage stage, Transcript *transcript);

/* Gives the oldest pending message its next sample reply, or its sample refusal. Where the spec has
 * none, the answer is assumed. */
void rehearse_answer(Judge *judge, bool accept, Random *fresh, Transcript *transcript);
