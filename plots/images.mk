# `make images` redraws the README's figures, by editing and running the scripts that `report` keeps.
.PHONY: images
images: $(BUILD)/goodput
	$(BUILD)/goodput report --scenario data/examples/long-cable.ini data/examples/long-cable.csv \
	    --output $(BUILD)/long-cable.html --keep $(BUILD)/figures
	sed -i -e 's/^# set title .*/set title "4xQDR between two sites: goodput against cable length"/' \
	    -e 's/^canvas_width = .*/canvas_width = 680; canvas_height = 420/' $(BUILD)/figures/cable.gp
	gnuplot $(BUILD)/figures/cable.gp
	cp $(BUILD)/figures/cable.svg docs/images/long-cable.svg
	$(BUILD)/goodput report --server hgx-a100 --adapters 3 --processes 3 \
	    --output $(BUILD)/node.html --keep $(BUILD)/figures
	sed -i -e 's/^# set title .*/set title "HGX A100: three adapters stream from host memory"/' \
	    -e 's/^canvas_width = .*/&; canvas_width = 600; canvas_height = canvas_height + 40/' \
	    $(BUILD)/figures/node.gp
	gnuplot $(BUILD)/figures/node.gp
	cp $(BUILD)/figures/node.svg docs/images/node.svg
