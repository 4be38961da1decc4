# goodput-pdf, which sets the pages of a PDF report. It is a program of its own because loading its
# libraries takes longer than a whole prediction.
PDF ?= 1
export PDF
PDF_PACKAGES := pangocairo librsvg-2.0
PDF_SOURCES := $(wildcard plots/document/typesetter/*.c)
PDF_OBJECTS := $(PDF_SOURCES:%.c=$(BUILD)/objects/%.o)
PDF_PROGRAM := $(if $(filter 1,$(PDF)),$(BUILD)/goodput-pdf)
LIBRARY_SOURCES := $(filter-out $(PDF_SOURCES),$(LIBRARY_SOURCES))

$(BUILD)/goodput: | $(PDF_PROGRAM)

$(PDF_OBJECTS) lint: private PREPROCESS += \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PDF_PACKAGES)))

$(BUILD)/goodput-pdf: $(PDF_OBJECTS) $(BUILD)/libgoodput.a
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $$(pkg-config --libs $(PDF_PACKAGES)) $(LIBRARIES)

-include $(PDF_OBJECTS:.o=.d)
