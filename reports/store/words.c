#include "reports/store/words.h"

const char *const loss_words[] = {[LOSS_REJECTED] = "rejected",
                                  [LOSS_NEVER_STARTED] = "never started",
                                  [LOSS_CUT_SHORT] = "cut short"};

const char *const starter_words[] = {[STARTED_BY_MAIN] = "main",
                                     [STARTED_BY_BACKFILL] = "backfill",
                                     [STARTED_AS_RECORDED] = "recorded"};

const char *const cause_words[] = {[CAUSE_QUEUE] = "queue",
                                   [CAUSE_LIMIT] = "limit",
                                   [CAUSE_NODES] = "nodes",
                                   [CAUSE_SCHEDULER] = "scheduler",
                                   [CAUSE_OWN] = "own"};

const char *const node_state_words[] = {
    [NODE_UP] = "up", [NODE_DRAINED] = "drained", [NODE_DOWN] = "down", [NODE_ABSENT] = "absent"};
