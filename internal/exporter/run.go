package exporter

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// FilesDir is where the exporter's container has Run.Files.
	FilesDir = "/etc/gleaner-exporter"
	// SidecarPort is the port of the collector beside the exporter.
	SidecarPort = 8080
	// defaultPort is where an exporter listens, on loopback.
	defaultPort = 18080
	nobody      = 65534
)

// Image is a container image, with its pinned tag.
type Image struct {
	// Repository includes the registry.
	Repository string `json:"repository,omitempty"`
	Tag        string `json:"tag,omitempty"`
}

// String returns the image's reference.
func (i Image) String() string { return i.Repository + ":" + i.Tag }

// Run describes an exporter's container and how to scrape it. Its text is literal: pass Command,
// Args and the values of Env through Escape on their way into a pod spec.
type Run struct {
	// BuiltIn is true if there is no container, and the target is the collector itself.
	BuiltIn bool  `json:"builtIn,omitempty"`
	Image   Image `json:"image,omitzero"`
	// Command is empty where the image's entrypoint is the exporter.
	Command []string          `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// SecretEnv and Files may hold credentials, and belong in a Secret. Files go in FilesDir.
	SecretEnv map[string]string `json:"secretEnv,omitempty"`
	Files     map[string]string `json:"files,omitempty"`
	// Credentials is true if the exporter is given any, so that its log may quote one.
	Credentials bool `json:"credentials,omitempty"`
	// CloudIdentity is true if it needs the pod's, and the environment of the agent's container.
	CloudIdentity bool `json:"cloudIdentity,omitempty"`
	// Scratch lists the folders that must be writable.
	Scratch []string `json:"scratch,omitempty"`
	// User is the numeric user and group to run as.
	User int64 `json:"user"`
	Host Host  `json:"host,omitzero"`

	// Port is where it serves metrics, on 127.0.0.1.
	Port      int32      `json:"port,omitempty"`
	DataPorts []DataPort `json:"dataPorts,omitempty"`

	// Job is the job label. Instance is the default instance label; empty means the agent's own, <node>:8080.
	Job      string   `json:"job"`
	Instance string   `json:"instance,omitempty"`
	Targets  []Target `json:"targets,omitempty"`
	// Drop matches the names of series that the exporter has about itself and the Grafana Agent's had not.
	Drop string `json:"drop,omitempty"`
	// Renames gives series the names that they had in the Grafana Agent.
	Renames map[string]string `json:"renames,omitempty"`
}

// Target is one scrape of the exporter.
type Target struct {
	Path   string            `json:"path"`
	Params map[string]string `json:"params,omitempty"`
	// Labels take precedence over Run.Job, the instance and extra_labels.
	Labels map[string]string `json:"labels,omitempty"`
}

// DataPort is a port on which an exporter takes data from other pods.
type DataPort struct {
	Name string `json:"name"`
	Port int32  `json:"port"`
	// Protocol is TCP or UDP.
	Protocol string `json:"protocol"`
}

// Host is what an exporter needs beyond a restricted container.
type Host struct {
	// Mounts are read-only, and yield to a volumeMount of the Integration at the same place.
	Mounts []Mount `json:"mounts,omitempty"`
	// PID shares the node's process namespace.
	PID bool `json:"pid,omitempty"`
	// Capabilities are added to none. They have effect only for User 0.
	Capabilities []string `json:"capabilities,omitempty"`
	// NoAppArmor lifts the runtime's profile, which forbids looking into other processes.
	NoAppArmor bool `json:"noAppArmor,omitempty"`
	Privileged bool `json:"privileged,omitempty"`
	// Sysctls are among those that Kubernetes counts as safe.
	Sysctls map[string]string `json:"sysctls,omitempty"`
}

// Mount puts a path of the node in the container.
type Mount struct {
	HostPath string `json:"hostPath"`
	Path     string `json:"path"`
}

// Reach is what an Integration can get at, for the trust rules to judge.
type Reach struct {
	// Files are the paths that the config names, Unix sockets among them.
	Files []Mention
	// Addresses are what the exporter dials, each a host or host:port.
	Addresses []Mention
	// Privileges are uses of the node or of a cloud identity, and ways to dial addresses that are
	// not listed. Each Value is a phrase that follows the field's path, such as "reads the node".
	Privileges []Mention
}

// Mention is a value, without credentials, and the field that it comes from.
type Mention struct {
	Field *field.Path
	Value string
}

// Escape keeps Kubernetes from expanding $(NAME) in a command, an argument or a variable's value.
func Escape(text string) string { return strings.ReplaceAll(text, "$", "$$") }
