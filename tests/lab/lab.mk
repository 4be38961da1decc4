.PHONY: test-live
test-live: $(BUILD)/goodput $(BUILD)/check-wire
	GOODPUT=$(abspath $(BUILD)/goodput) CHECK_WIRE=$(abspath $(BUILD)/check-wire) tests/lab/run $(ONLY)

$(BUILD)/check-wire: $(BUILD)/objects/tests/lab/check_wire.o $(BUILD)/libgoodput.a
	$(LINK) -o $@ $^ $(LIBRARIES)

-include $(BUILD)/objects/tests/lab/check_wire.d
