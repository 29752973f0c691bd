//go:build e2e && soak

package e2e

// Ending containers, and noticing those that end or complain unasked.

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const raceImage = "localhost/gleaner:race"

var soakAlarm = regexp.MustCompile(`DATA RACE|panic[: ]|fatal error:`)

// ending is a signal that the test has had sent.
type ending struct {
	container, address string
	at                 time.Time
	abrupt             bool
}

// soakWitness keeps every container's log open, since the kubelet deletes those of old containers and pods.
type soakWitness struct {
	stop func()

	mu      sync.Mutex
	endings []ending
	logs    map[uint64]*os.File // By inode.
	// These are by container ID.
	logPaths, unasked map[string]string
}

func startSoakWitness(t *testing.T) *soakWitness {
	w := &soakWitness{logs: map[uint64]*os.File{}, logPaths: map[string]string{}, unasked: map[string]string{}}
	ctx, cancel := context.WithCancel(t.Context())
	var loop sync.WaitGroup
	loop.Go(func() { repeatUntilDone(ctx, time.Second, func(int) { w.look(t) }) })
	w.stop = func() {
		cancel()
		loop.Wait()
	}
	t.Cleanup(w.stop)
	return w
}

func (w *soakWitness) look(t *testing.T) {
	all := pods(t, "", client.MatchingLabels{})
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, pod := range all {
		containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if slices.ContainsFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name && c.Image == raceImage }) {
				w.lookAt(pod, status)
			}
		}
	}
	paths, _ := filepath.Glob("/var/log/pods/*/*/*.log")
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue // It has just gone. assertQuiet notices if it mattered.
		}
		if inode := info.Sys().(*syscall.Stat_t).Ino; w.logs[inode] == nil {
			if file, err := os.Open(path); err == nil {
				w.logs[inode] = file
			}
		}
	}
}

func (w *soakWitness) lookAt(pod corev1.Pod, status corev1.ContainerStatus) {
	if status.State.Running != nil {
		w.logPaths[status.ContainerID] = fmt.Sprintf("/var/log/pods/%s_%s_%s/%s/%d.log", pod.Namespace, pod.Name, pod.UID, status.Name, status.RestartCount)
	}
	isInit := slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == status.Name && c.RestartPolicy == nil })
	for _, end := range []*corev1.ContainerStateTerminated{status.State.Terminated, status.LastTerminationState.Terminated} {
		switch {
		case end == nil, end.ContainerID == "": // The kubelet makes one up for a container that it has removed.
		case slices.ContainsFunc(w.endings, func(e ending) bool { return e.abrupt && e.container == end.ContainerID }):
		case end.ExitCode == 0 && (isInit || pod.DeletionTimestamp != nil || strings.HasPrefix(end.Message, "drained after the hand-over")):
		case end.ExitCode == 2 && end.Message == "" && pod.DeletionTimestamp != nil: // SIGTERM came before main, which logs at once.
		default:
			w.unasked[end.ContainerID] = fmt.Sprintf("%s/%s ended at %s with %d: %s", pod.Namespace, pod.Name, end.FinishedAt, end.ExitCode, end.Message)
		}
	}
}

// endOf finds the signal that may have cost a scrape that was served to an address at a time.
func (w *soakWitness) endOf(address string, served time.Time) (ending, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range w.endings {
		// A SIGKILL is sent at its time, and SIGTERM a little later, by the kubelet.
		if age := e.at.Sub(served); e.address == address && age < time.Second && (age > -100*time.Millisecond || !e.abrupt && age > -10*time.Second) {
			return e, true
		}
	}
	return ending{}, false
}

func (w *soakWitness) assertQuiet(t *testing.T) {
	w.stop()
	w.look(t)
	assert.Empty(t, w.unasked, "containers ended unasked")
	folder := filepath.Join("/var/log", "containers-seen")
	require.NoError(t, os.Mkdir(folder, 0o700))
	read, alarms := map[string]bool{}, 0
	for inode, file := range w.logs {
		text, err := io.ReadAll(file)
		require.NoError(t, err)
		require.NoError(t, file.Close())
		read[file.Name()] = true
		name := fmt.Sprint(strings.ReplaceAll(strings.TrimPrefix(file.Name(), "/var/log/pods/"), "/", "_"), ".", inode)
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), text, 0o600))
		if found := soakAlarm.FindIndex(text); found != nil {
			alarms++
			t.Errorf("%s:\n%.6000s", file.Name(), text[found[0]:])
		}
	}
	require.NotEmpty(t, w.logPaths)
	for _, path := range w.logPaths {
		assert.True(t, read[path], "%s was not read", path)
	}
	printTable("Gleaner's containers\tEnded unasked\tLogs with a race or panic", fmt.Sprintf("%d\t%d\t%d", len(w.logPaths), len(w.unasked), alarms))
}

// kill sends SIGKILL in even rounds, and deletes the pod in odd ones. It then waits until a container runs in its place.
func (s *soak) kill(role string, pod corev1.Pod, round int) {
	abrupt, process := round%2 == 0, 0
	if abrupt {
		process = processID(s.T, pod)
	}
	old := only(s, pod.Status.ContainerStatuses).ContainerID
	s.witness.mu.Lock()
	s.witness.endings = append(s.witness.endings, ending{container: old, address: pod.Status.PodIP, at: time.Now(), abrupt: abrupt})
	s.witness.mu.Unlock()
	if abrupt {
		require.NoError(s, syscall.Kill(process, syscall.SIGKILL))
		s.note("SIGKILL of the "+role, pod.Name+" "+pod.Status.PodIP)
	} else {
		require.NoError(s, cluster.Delete(s.Context(), &pod))
		s.note("SIGTERM of the "+role, pod.Name+" "+pod.Status.PodIP)
	}
	eventually(s.T, pod.Name+" is back", func(c *assert.CollectT) {
		siblings := slices.DeleteFunc(pods(c, pod.Namespace, pod.Labels), isOnPassingNode)
		require.NotEmpty(c, siblings)
		for _, sibling := range siblings {
			status := only(c, sibling.Status.ContainerStatuses)
			require.True(c, status.State.Running != nil && status.ContainerID != old, sibling.Name)
		}
	})
}
