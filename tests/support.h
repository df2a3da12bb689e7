/* What the runner does around each test, so that the helpers of test.h work. */
#pragma once

void support_find_gresim(void);
void support_begin_test(void);
void support_end_test(void);
