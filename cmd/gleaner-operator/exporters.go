package main

import (
	"flag"
	"fmt"
	"strings"

	"github.com/distribution/reference"

	"gleaner.dev/gleaner/internal/exporter"
	"gleaner.dev/gleaner/internal/flagvalue"
	"gleaner.dev/gleaner/internal/workload"
)

func addExporterFlags(flags *flag.FlagSet, into *workload.Options) {
	flags.Func("exporter-registry", "A `mirror`, as host or host/path, in place of the registry of every known exporter's image.", func(text string) error {
		into.ExporterRegistry = strings.TrimSuffix(text, "/")
		if _, err := reference.Parse(into.ExporterRegistry + "/exporter"); err != nil && text != "" {
			return fmt.Errorf("write host or host/path, with no scheme: %w", err)
		}
		return nil
	})
	into.ExporterImages = map[string]string{}
	flags.Func("exporter-images", "Images of exporters, as `name=image,name=image`, by an Integration's spec.name.", func(text string) error {
		for _, pair := range flagvalue.Items(text) {
			name, image, _ := strings.Cut(pair, "=")
			if entry, _ := exporter.Lookup(name); entry.Image == (exporter.Image{}) {
				return fmt.Errorf("%q is not an Integration that runs an exporter's image: docs/reference/exporters.md lists those", name)
			}
			if _, err := reference.ParseNormalizedNamed(image); err != nil {
				return fmt.Errorf("write %s=IMAGE: %w", name, err)
			}
			into.ExporterImages[name] = image
		}
		return nil
	})
}
