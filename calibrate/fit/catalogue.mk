# Refits data/fitted.ini and data/accuracy.ini, and builds them in. Neither feeds the fit, so a
# second run changes nothing.
.PHONY: catalogue
catalogue: $(BUILD)/goodput
	$(BUILD)/goodput validate --refit --output data
	$(MAKE) all
