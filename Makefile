BUILD ?= build
CFLAGS ?= -O2 -g

FOLDERS := model text configs workloads reports sim
PACKAGES := glib-2.0 sqlite3 libcjson libarchive yaml-0.1
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
            -Wformat=2 -Wundef -Wwrite-strings -Wno-missing-field-initializers $(WERROR)
# Login nodes run old systems, so newer GLib calls must not compile.
DEFINES := -D_GNU_SOURCE -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 \
           -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56
COMPILE = -std=c17 -I. $(DEFINES) $(WARNINGS) -ffp-contract=off $(CPPFLAGS) $(INCLUDES)
INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(PACKAGES)))
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lm -pthread $(if $(findstring unresolved,$(LDFLAGS)),-rdynamic)

SOURCES := $(sort $(shell find $(FOLDERS) -name '*.c'))
EMBEDDED := $(sort $(shell find $(FOLDERS) -name '*.sql' -o -name '*.html' -o -name '*.css' \
                                          -o -name '*.gp' -o -name '*.in'))
TEST_SOURCES := $(sort $(shell find tests -name '*.c' -not -path 'tests/fuzz/*'))
OBJECTS := $(SOURCES:%=$(BUILD)/%.o) $(EMBEDDED:%=$(BUILD)/%.o)
LIBRARY := $(filter-out $(BUILD)/sim/cli/%,$(OBJECTS))
TEST_OBJECTS := $(TEST_SOURCES:%=$(BUILD)/%.o)

.PHONY: all test clean
all: $(BUILD)/gresim

$(BUILD)/gresim: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/run-tests: $(TEST_OBJECTS) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lcunit

$(BUILD)/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CFLAGS) -MMD -MP -c -o $@ $<

# reports/schema.sql becomes `const char reports_schema_sql[]`.
$(EMBEDDED:%=$(BUILD)/%.o): $(BUILD)/%.o: %
	@mkdir -p $(@D)
	{ echo 'const char $(subst -,_,$(subst .,_,$(subst /,_,$<)))[] = {'; \
	  od -An -v -tx1 $< | sed "s/ \(..\)/'\\\\x\1',/g"; echo '0};'; } | $(CC) -xc -c -o $@ -

test: $(BUILD)/gresim $(BUILD)/run-tests
	GRESIM=$(BUILD)/gresim $(BUILD)/run-tests $(ONLY)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)
