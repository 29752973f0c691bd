//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/internal/cloud"
)

var nodeCount = flag.Int("nodes", 5000, "nodes: `number` of Nodes to label.")

func init() {
	benchmarks["nodes"] = func(ctx context.Context, o options) error {
		return withCluster(o, func(c *cluster) error { return c.benchmarkNodeLabels(ctx) })
	}
}

const ec2PageSize = 1000

var labellerAtRest = quiet{cpu: 50 * time.Millisecond, length: 3 * time.Second}

func instanceID(i int) string { return fmt.Sprintf("i-%017x", i) }

// ec2 answers DescribeInstances with one instance for each Node.
type ec2 struct{ calls, listings atomic.Int64 }

func (e *ec2) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.calls.Add(1)
	first, _ := strconv.Atoi(r.FormValue("NextToken"))
	end := min(first+ec2PageSize, *nodeCount)
	fmt.Fprint(w, "<DescribeInstancesResponse><reservationSet><item><instancesSet>")
	for i := first; i < end; i++ {
		fmt.Fprintf(w, `<item><instanceId>%s</instanceId><instanceState><name>running</name></instanceState><tagSet>
			<item><key>kubernetes.io/cluster/bench</key><value>owned</value></item><item><key>k8s.io/role/node</key><value>1</value></item>
			<item><key>%s</key><value>pool-%d</value></item></tagSet></item>`, instanceID(i), cloud.GroupLabel, i%20)
	}
	fmt.Fprint(w, "</instancesSet></item></reservationSet>")
	if end < *nodeCount {
		fmt.Fprintf(w, "<nextToken>%d</nextToken>", end)
	} else {
		e.listings.Add(1)
	}
	fmt.Fprint(w, "</DescribeInstancesResponse>")
}

// labelling is one run of the operator, and what it had cost when it was last looked at.
type labelling struct {
	*cluster
	cloud         *ec2
	table         *table
	calls, writes int
}

func (c *cluster) benchmarkNodeLabels(ctx context.Context) error {
	if *nodeCount < 1 {
		return errors.New("-nodes must be at least 1")
	}
	l := &labelling{cluster: c, cloud: &ec2{}, table: newTable(fmt.Sprint(*nodeCount, " Nodes"), "Gleaner", "", "", "Target")}
	api := httptest.NewServer(l.cloud)
	defer api.Close()
	progress("Creating %d Nodes", *nodeCount)
	err := inParallel(ctx, 0, *nodeCount, func(ctx context.Context, i int) error {
		return c.create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: instanceID(i)}, Spec: corev1.NodeSpec{ProviderID: "aws:///zone/" + instanceID(i)}})
	})
	if err == nil {
		err = l.operate(ctx, api.URL, "1h", l.labelAndBeat)
	}
	if err == nil {
		err = l.operate(ctx, api.URL, "10s", l.restartAndResync)
	}
	if err != nil {
		return err
	}
	return l.table.print()
}

func (l *labelling) operate(ctx context.Context, endpoint, resync string, use func(context.Context, *process) error) (err error) {
	p, err := l.run(ctx, "env", "AWS_ACCESS_KEY_ID=bench", "AWS_SECRET_ACCESS_KEY=bench", "AWS_EC2_METADATA_DISABLED=true",
		filepath.Join(l.bin, gleanerOperator), "-node-labels-provider=aws", "-node-labels-cluster=bench", "-node-labels-scope=eu-west-1",
		"-node-labels-endpoint="+endpoint, "-node-labels-resync="+resync)
	if err != nil {
		return err
	}
	defer p.stop(&err)
	step, cancel := p.step()
	defer cancel()
	return use(step, p)
}

func (l *labelling) labelAndBeat(ctx context.Context, p *process) error {
	err := wait.PollUntilContextCancel(ctx, time.Second, false, func(ctx context.Context) (bool, error) {
		var unlabelled corev1.NodeList
		err := l.List(ctx, &unlabelled, client.Limit(1), &client.ListOptions{Raw: &metav1.ListOptions{LabelSelector: "!" + cloud.RoleNode}})
		return len(unlabelled.Items) == 0, err
	})
	if err != nil {
		return err
	}
	l.table.add("Start to last label", fmt.Sprintf("%.0f s", time.Since(p.started).Seconds()))
	if err := l.account(ctx, p, "Labelling", l.pages(), *nodeCount); err != nil {
		return err
	}
	heartbeat := client.RawPatch(types.MergePatchType, []byte(`{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`))
	err = inParallel(ctx, 0, *nodeCount, func(ctx context.Context, i int) error {
		return l.Status().Patch(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: instanceID(i)}}, heartbeat)
	})
	if err != nil {
		return err
	}
	return l.account(ctx, p, "A heartbeat of each Node", 0, 0)
}

func (l *labelling) restartAndResync(ctx context.Context, p *process) error {
	before := l.cloud.listings.Load()
	err := wait.PollUntilContextCancel(ctx, sampleEvery, false, func(context.Context) (bool, error) { return l.cloud.listings.Load() >= before+2, nil })
	if err != nil {
		return err
	}
	return l.account(ctx, p, "A restart and a resync", 2*l.pages(), 0)
}

func (*labelling) pages() int { return (*nodeCount + ec2PageSize - 1) / ec2PageSize }

// account waits for the operator to settle, and checks what it has cost since the last step.
func (l *labelling) account(ctx context.Context, p *process, step string, wantCalls, wantWrites int) error {
	used, err := p.awaitQuiet(ctx, labellerAtRest)
	written, unread := l.cluster.writes()
	calls, writes := int(l.cloud.calls.Load())-l.calls, len(written)-l.writes
	l.calls, l.writes = l.calls+calls, len(written)
	l.table.check(step+": cloud calls", strconv.Itoa(calls), calls <= wantCalls, strconv.Itoa(wantCalls))
	l.table.check(step+": writes", strconv.Itoa(writes), writes <= wantWrites, strconv.Itoa(wantWrites))
	l.table.add(step+": CPU and peak memory since the start", fmt.Sprintf("%.1f s, %.0f MiB", used.cpu.Seconds(), used.peakMiB))
	return errors.Join(err, unread)
}
