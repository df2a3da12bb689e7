-- The file is thrown away if anything fails, so it needs no journal, and output.c syncs it.
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
BEGIN;
