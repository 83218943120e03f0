/* The graph of waits as a picture. */
#pragma once

#include "report/format/page.h"
#include "report/report.h"

/* Whether any thread waits for another. */
bool html_has_waits(const struct report *report);

void html_waits(struct page *page, const struct report *report);
