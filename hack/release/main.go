// Command release builds all that a release consists of. `make release` runs it, in the repository's root.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"gleaner.dev/gleaner/hack/release/bundle"
)

// semantic leaves out a version's +build part, which an image's tag cannot hold.
var semantic = regexp.MustCompile(`^v?((0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)$`)

var platformName = regexp.MustCompile(`^\w+/\w+$`)

type release struct {
	bundle.Bundle
	ldflags   string
	platforms []string
	// output gets the artefacts, and work the programs that go into them.
	output, work string
}

func main() {
	log.SetFlags(0)
	r := release{Bundle: bundle.Bundle{Helm: ".tools/bin/helm", Deploy: "deploy"}, output: "dist/release", work: "dist/release-work"}
	flag.StringVar(&r.Version, "version", "", "The semantic `version`.")
	flag.StringVar(&r.Repository, "repository", "", "The image's `name`, without a tag.")
	flag.StringVar(&r.ldflags, "ldflags", "", "The linker's `flags`, which stamp those two in.")
	platforms := flag.String("platforms", "", "`OS/ARCH` pairs, separated by spaces. Each gets the CLI, and Linux an image too.")
	flag.Parse()
	r.platforms = strings.Fields(*platforms)
	if err := r.complete(); err != nil {
		log.Fatal("release: ", err)
	}
	if err := r.build(); err != nil {
		log.Fatal("release: ", err)
	}
	log.Printf("Version %s is in %s. It runs the image %s.", r.Version, r.output, r.image())
}

// complete refuses bad settings before the long build.
func (r *release) complete() error {
	version := semantic.FindStringSubmatch(r.Version)
	if version == nil {
		return fmt.Errorf("VERSION is %q: write it as 1.2.3 or 1.2.3-rc.1", r.Version)
	}
	r.ChartVersion = version[1]
	if _, err := name.NewTag(r.image()); err != nil {
		return fmt.Errorf("REPOSITORY is %q: write it without a tag, as registry.example.com/team/gleaner: %w", r.Repository, err)
	}
	if len(r.platforms) == 0 || slices.ContainsFunc(r.platforms, func(p string) bool { return !platformName.MatchString(p) }) {
		return fmt.Errorf("PLATFORMS is %q: write it as linux/amd64 darwin/arm64", strings.Join(r.platforms, " "))
	}
	return nil
}

func (r *release) image() string { return r.Repository + ":" + r.Version }

// build fills the output folder only once all has succeeded, so that half a release is never pushed.
func (r *release) build() error {
	staged := filepath.Join(r.work, "artefacts")
	for _, folder := range []string{r.output, r.work} {
		if err := os.RemoveAll(folder); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(staged, 0o755); err != nil {
		return err
	}
	if err := r.Write(staged); err != nil {
		return err
	}
	for _, platform := range r.platforms {
		log.Printf("==> Building for %s; the first build takes several minutes", platform)
		if err := r.buildFor(platform, staged); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	if err := writeChecksums(staged); err != nil {
		return err
	}
	if err := os.Rename(staged, r.output); err != nil {
		return err
	}
	return os.RemoveAll(r.work)
}

func (r *release) buildFor(platform, output string) error {
	system, arch, _ := strings.Cut(platform, "/")
	programs, packages := filepath.Join(r.work, system+"-"+arch), "./cmd/gleaner"
	if system == "linux" {
		packages = "./cmd/..."
	}
	if err := goTool([]string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0"}, "build", "-trimpath", "-ldflags", r.ldflags, "-o", programs+"/", packages); err != nil {
		return err
	}
	artefact := func(kind, suffix string) string {
		return filepath.Join(output, fmt.Sprintf("gleaner-%s-%s-%s-%s%s", kind, r.Version, system, arch, suffix))
	}
	switch system {
	case "windows":
		return writeZip(artefact("cli", ".zip"), filepath.Join(programs, "gleaner.exe"), "LICENSE")
	case "linux":
		if err := r.packImage(artefact("image", ".tar"), programs, arch); err != nil {
			return err
		}
	}
	return writeTarGz(artefact("cli", ".tar.gz"), filepath.Join(programs, "gleaner"), "LICENSE")
}

func (r *release) packImage(archive, folder, arch string) error {
	programs, err := filepath.Glob(filepath.Join(folder, "*"))
	if err != nil {
		return err
	}
	return goTool(nil, append([]string{
		"run", "./hack/image", "-gzip", "-arch", arch, "-tag", r.image(), "-version", r.Version, "-output", archive, "-entrypoint", "gleaner-operator",
	}, programs...)...)
}

func goTool(env []string, args ...string) error {
	command := exec.Command("go", args...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), env...), os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("go %s: %w", args[0], err)
	}
	return nil
}
