/* Whether the site's files still have what a transaction set. */
#pragma once

#include "configs/transactions.h"

/* For the last transaction of a setting: true if the files have another value, so that someone has
 * edited them. False also where that cannot be told. */
bool transaction_is_contradicted(const Accounts *accounts, const Transaction *transaction);
