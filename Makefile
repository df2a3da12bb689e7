# make            builds build/gresim and installs nothing
# make demo       replays the example cluster and prints the report
# make test       runs all tests, or those named by ONLY=text
# make lint, sanitize, bench, fuzz: see CONTRIBUTING.md
# make install    takes PREFIX and DESTDIR; make deb builds a Debian package
#
# All but `make` and `make install` first install the Debian packages that they lack.

BUILD ?= build
PREFIX ?= /usr/local
# conda's pkg-config would look for the libraries there.
unexport PREFIX
MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:

# CFLAGS on the command line replaces both lines; in the environment, only the first.
CFLAGS ?= -O3 -g
CFLAGS += $(TUNING)
if_supported = $(shell echo 'int main(void){}' | \
                       $(CC) -Werror $1 -xc -o /dev/null - 2>/dev/null && echo $1)
ifneq ($(origin CFLAGS),command line)
TUNING := $(call if_supported,-flto=auto) $(call if_supported,-mpopcnt) \
          $(call if_supported,-mstringop-strategy=libcall)
endif
SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

FOLDERS := model text configs workloads reports sim
# Where no package has cJSON, CJSON names a folder with its two source files.
PACKAGES := glib-2.0 sqlite3 libarchive yaml-0.1 $(if $(CJSON),,libcjson)
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
            -Wformat=2 -Wundef -Wwrite-strings -Wno-missing-field-initializers $(WERROR)
# Login nodes run old systems, so newer GLib calls must not compile.
DEFINES := -D_GNU_SOURCE -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 \
           -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56
INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null) $(CJSON:%=-I%))
COMPILE = -std=c17 -I. $(DEFINES) $(WARNINGS) -ffp-contract=off $(CPPFLAGS) $(INCLUDES)
LIBS = $(CJSON:%=%/cJSON.c) $(shell pkg-config --libs $(PACKAGES)) -lm -pthread
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

find = $(sort $(foreach pattern,$2,$(shell find $1 -name '$(pattern)' 2>/dev/null)))
objects = $(1:%=$(BUILD)/%.o)
SOURCES := $(call find,$(FOLDERS),*.c)
EMBEDDED := $(call find,$(FOLDERS),*.sql *.html *.css *.gp *.in)
FUZZ_SOURCES := $(call find,tests/fuzz,*.c)
TEST_SOURCES := $(filter-out $(FUZZ_SOURCES),$(call find,tests,*.c))
ALL_SOURCES := $(SOURCES) $(TEST_SOURCES) $(FUZZ_SOURCES)
LIBRARY := $(call objects,$(filter-out sim/cli/%,$(SOURCES) $(EMBEDDED)))

.PHONY: all libraries demo test sanitize lint tidy bench fuzz fuzzers install uninstall deb docs clean
all: $(BUILD)/gresim

$(BUILD)/gresim: $(call objects,$(SOURCES) $(EMBEDDED))
	$(LINK)

$(BUILD)/run-tests: $(call objects,$(TEST_SOURCES)) $(LIBRARY)
	$(LINK) -lcunit

$(BUILD)/%.c.o: %.c | libraries
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CFLAGS) -MMD -MP -c -o $@ $<

# reports/schema.sql becomes `const char reports_schema_sql[]`.
$(call objects,$(EMBEDDED)): $(BUILD)/%.o: %
	@mkdir -p $(@D)
	{ echo 'const char $(subst -,_,$(subst .,_,$(subst /,_,$<)))[] = {'; \
	  od -An -v -tx1 $< | sed "s/ \(..\)/'\\\\x\1',/g"; echo '0};'; } | $(CC) -xc -c -o $@ -

libraries:
	@packaging/packages check build

# What follows an installation needs a new make, which finds the new libraries.
INSTALL_PACKAGES := packaging/packages install build
IN_PARALLEL = -s $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

demo:
	@$(INSTALL_PACKAGES) charts
	@echo 'Building $(BUILD)/gresim'
	@$(MAKE) $(IN_PARALLEL) all
	$(BUILD)/gresim run workloads/examples/gpu-cluster.txt --config configs/examples/gpu \
	    --out $(BUILD)/demo.db --force >/dev/null
	$(BUILD)/gresim report $(BUILD)/demo.db --html $(BUILD)/demo.html
	@echo; echo 'The same with charts: $(BUILD)/demo.html'

test:
	@$(INSTALL_PACKAGES) charts test
	@$(MAKE) $(IN_PARALLEL) all $(BUILD)/run-tests
	@GRESIM=$(BUILD)/gresim $(BUILD)/run-tests $(ONLY)

sanitize:
	@G_SLICE=always-malloc $(MAKE) test BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZERS)'

lint:
	@$(INSTALL_PACKAGES) test lint
	@clang-format --dry-run -Werror $(ALL_SOURCES) $(call find,$(FOLDERS) tests,*.h)
	@.ci/check-includes
	@.ci/check-type-names
	@shellcheck -x -S warning $$(grep -rlE -m1 '^#!.*\b(ba)?sh$$' .ci packaging tests $(FOLDERS) --exclude='*.c')
	@$(MAKE) $(IN_PARALLEL) -k tidy BUILD=$(BUILD)/lint CFLAGS=-O2 WERROR=-Werror

tidy: $(ALL_SOURCES:%=$(BUILD)/%.tidy)
.SECONDARY: $(call objects,$(ALL_SOURCES))
$(BUILD)/%.tidy: % $(BUILD)/%.o .clang-tidy
	clang-tidy --quiet $< -- $(COMPILE) -fno-caret-diagnostics && touch $@

bench:
	@$(INSTALL_PACKAGES) charts test bench
	@$(MAKE) $(IN_PARALLEL) all
	@tests/bench/run $(BUILD) $(ONLY)

FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(filter %_fuzz.c,$(FUZZ_SOURCES)))
FUZZ_SECONDS ?= 300

# clang's pointer check would stop at NULL + 0, with which every loop over an empty array begins.
fuzz:
	@$(INSTALL_PACKAGES) fuzz
	@$(MAKE) $(IN_PARALLEL) fuzzers BUILD=$(BUILD)/fuzz CC=clang \
	    CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow'
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(or $(ONLY),$(FUZZERS))

fuzzers: $(FUZZERS:%=$(BUILD)/fuzz-%)
$(BUILD)/fuzz-%: $(call objects,tests/fuzz/%_fuzz.c $(filter-out %_fuzz.c,$(FUZZ_SOURCES))) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer

docs: all
	$(BUILD)/gresim manual markdown >docs/commands.md

install: all
	packaging/install $(BUILD)/gresim '$(DESTDIR)$(PREFIX)'

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -rf bin/gresim bin/gresim-collect share/gresim share/doc/gresim \
	    share/man/man1/gresim.1 share/bash-completion/completions/gresim

deb:
	@$(INSTALL_PACKAGES) deb
	@$(MAKE) $(IN_PARALLEL) all
	packaging/build-deb $(BUILD)

clean:
	rm -rf $(BUILD)

-include $(ALL_SOURCES:%=$(BUILD)/%.d)
