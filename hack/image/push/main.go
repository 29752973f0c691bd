// Command push sends image archives to a registry, with the credentials of `docker login`.
//
//	push [-repository NAME] ARCHIVE...
//
// Several archives of one tag, each for another platform, become one multi-platform image.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func main() {
	log.SetFlags(0)
	repository := flag.String("repository", "", "`Name` to push to, without a tag. Default: the one in the archives.")
	flag.Parse()
	pushed, err := push(context.Background(), *repository, flag.Args())
	if err != nil {
		log.Fatal("push: ", err)
	}
	fmt.Println("Pushed", pushed)
}

// push returns the image's name, with its tag and digest.
func push(ctx context.Context, repository string, archives []string) (string, error) {
	tag, err := destination(repository, archives)
	if err != nil {
		return "", err
	}
	content, err := load(archives)
	if err != nil {
		return "", err
	}
	if err := remote.Push(tag, content, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", fmt.Errorf("%w\nIf %s wants credentials, `docker login` stores them", err, tag.RegistryStr())
	}
	digest, err := content.Digest()
	return fmt.Sprintf("%s@%s", tag, digest), err
}

func destination(repository string, archives []string) (name.Tag, error) {
	if len(archives) == 0 {
		return name.Tag{}, errors.New("name an image archive")
	}
	var packed string
	for _, archive := range archives {
		images, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(archive) })
		switch {
		case err != nil:
			return name.Tag{}, fmt.Errorf("%s: %w", archive, err)
		case len(images) != 1 || len(images[0].RepoTags) != 1:
			return name.Tag{}, fmt.Errorf("%s must hold one image with one tag", archive)
		case packed != "" && packed != images[0].RepoTags[0]:
			return name.Tag{}, fmt.Errorf("%s holds %s, and %s holds %s: push them apart", archives[0], packed, archive, images[0].RepoTags[0])
		}
		packed = images[0].RepoTags[0]
	}
	tag, err := name.NewTag(packed)
	if err != nil {
		return tag, err
	}
	if repository != "" {
		packed = repository + ":" + tag.TagStr()
	}
	// A bare name would go to Docker Hub, and localhost/ is how an image that is in no registry is named.
	if host, _, found := strings.Cut(packed, "/"); !found || !strings.ContainsAny(host, ".:") {
		return tag, fmt.Errorf("%s names no registry: set REPOSITORY, such as registry.example.com/team/gleaner", packed)
	}
	return name.NewTag(packed)
}

// pushable is an image, or an index of images.
type pushable interface {
	remote.Taggable
	Digest() (v1.Hash, error)
}

func load(archives []string) (pushable, error) {
	index, platforms := mutate.IndexMediaType(empty.Index, types.DockerManifestList), map[string]string{}
	for _, archive := range archives {
		image, err := tarball.ImageFromPath(archive, nil)
		if err != nil || len(archives) == 1 {
			return image, err
		}
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		platform := config.Platform()
		if other := platforms[platform.String()]; other != "" {
			return nil, fmt.Errorf("%s and %s are both for %s", other, archive, platform)
		}
		platforms[platform.String()] = archive
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return index, nil
}
