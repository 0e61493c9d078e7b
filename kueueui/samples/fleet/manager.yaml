apiVersion: v1
kind: ConfigMap
metadata: {name: kueue-manager-config, namespace: kueue-system}
data:
  controller_manager_config.yaml: |
    apiVersion: config.kueue.x-k8s.io/v1beta2
    kind: Configuration
    integrations:
      frameworks:
      - batch/job
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kueue-controller-manager, namespace: kueue-system}
spec:
  template:
    spec:
      containers:
      - {name: manager, image: 'registry.k8s.io/kueue/kueue:v0.19.2'}
---
apiVersion: v1
kind: Namespace
metadata: {name: research}
---
apiVersion: v1
kind: Namespace
metadata: {name: search}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: h100}
spec:
  nodeLabels: {nvidia.com/gpu.product: NVIDIA-H100}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: training}
spec:
  namespaceSelector: {}
  admissionChecksStrategy:
    admissionChecks:
    - {name: dispatch}
  resourceGroups:
  - coveredResources: [cpu, memory, nvidia.com/gpu]
    flavors:
    - name: h100
      resources:
      - {name: cpu, nominalQuota: '2304'}
      - {name: memory, nominalQuota: 24576Gi}
      - {name: nvidia.com/gpu, nominalQuota: '96'}
status:
  conditions:
  - {type: Active, status: 'True', reason: Ready, lastTransitionTime: '2026-10-18T14:00:00Z'}
  pendingWorkloads: 1
  reservingWorkloads: 14
  flavorsReservation:
  - name: h100
    resources:
    - {name: cpu, total: '1536'}
    - {name: memory, total: 12Ti}
    - {name: nvidia.com/gpu, total: '96'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: research}
spec: {clusterQueue: training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: search}
spec: {clusterQueue: training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: dispatch}
spec:
  controllerName: kueue.x-k8s.io/multikueue
  parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: fleet}
status:
  conditions:
  - {type: Active, status: 'True', reason: Ready, lastTransitionTime: '2026-10-18T14:00:00Z'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueConfig
metadata: {name: fleet}
spec:
  clusters: [jp-osa, us-002, sg-001]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueCluster
metadata: {name: jp-osa}
spec:
  clusterSource:
    kubeConfig: {locationType: Secret, location: jp-osa-kubeconfig}
status:
  conditions:
  - {type: Active, status: 'True', reason: Ready, lastTransitionTime: '2026-10-18T14:00:00Z'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueCluster
metadata: {name: us-002}
spec:
  clusterSource:
    kubeConfig: {locationType: Secret, location: us-002-kubeconfig}
status:
  conditions:
  - {type: Active, status: 'True', reason: Ready, lastTransitionTime: '2026-10-18T14:00:00Z'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueCluster
metadata: {name: sg-001}
spec:
  clusterSource:
    kubeConfig: {locationType: Secret, location: sg-001-kubeconfig}
status:
  conditions:
  - {type: Active, status: 'True', reason: Ready, lastTransitionTime: '2026-10-18T14:00:00Z'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-1-54f7c, namespace: research, annotations: {kueueui/runtime: 30m}, creationTimestamp: '2026-11-17T10:00:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:00:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:00:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T10:30:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-2-d3d48, namespace: search, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T10:07:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-2, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:07:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:07:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T10:57:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-3-ee01f, namespace: search, annotations: {kueueui/runtime: 75m}, creationTimestamp: '2026-11-17T10:14:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-3, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:14:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:14:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:29:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-4-66b8e, namespace: research, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:21:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-4, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:21:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:21:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:21:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-5-f9150, namespace: search, annotations: {kueueui/runtime: 75m}, creationTimestamp: '2026-11-17T10:28:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-5, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:28:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:28:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:43:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: sg-001}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-6-e9c32, namespace: search, annotations: {kueueui/runtime: 30m}, creationTimestamp: '2026-11-17T10:35:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-6, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:35:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:35:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:05:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-7-26881, namespace: research, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:42:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-7, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:42:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:42:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:42:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: sg-001}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-8-509a1, namespace: search, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:49:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-8, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:49:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:49:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:49:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-9-c403f, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T10:56:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-9, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:56:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:56:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:36:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-10-7bf7e, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T11:03:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-10, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:03:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:03:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:43:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-11-1b125, namespace: search, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T11:10:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-11, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:10:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:10:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:50:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-12-be8c2, namespace: search, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T11:17:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-12, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:17:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:17:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:17:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-13-b9ec2, namespace: search, annotations: {kueueui/runtime: 75m}, creationTimestamp: '2026-11-17T11:24:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-13, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:24:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:24:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:39:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-14-6c723, namespace: search, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T11:31:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-14, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:31:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:31:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:31:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-15-7e21a, namespace: research, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T11:38:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-15, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:38:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:38:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:38:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-16-8166e, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T11:45:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-16, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:45:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:45:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:35:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: sg-001}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-17-0f15b, namespace: search, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T11:52:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-17, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:52:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:52:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:52:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-18-df4f1, namespace: search, annotations: {kueueui/runtime: 75m}, creationTimestamp: '2026-11-17T11:59:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-18, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:59:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:59:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:14:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-19-d1685, namespace: search, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T12:06:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-19, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:06:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:06:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:46:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-20-e3824, namespace: search, annotations: {kueueui/runtime: 75m}, creationTimestamp: '2026-11-17T12:13:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-20, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:13:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:13:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:28:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-21-61b31, namespace: search, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T12:20:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-21, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:20:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:20:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:10:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-22-83626, namespace: search, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T12:27:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-22, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:27:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:27:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:17:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: sg-001}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-23-c8368, namespace: research, annotations: {kueueui/runtime: 75m}, creationTimestamp: '2026-11-17T12:34:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-23, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:34:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:34:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:49:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-24-7cfb8, namespace: search, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T12:41:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-24, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:41:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:41:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:31:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-25-ff757, namespace: research, annotations: {kueueui/runtime: 30m}, creationTimestamp: '2026-11-17T12:48:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-25, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:48:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:48:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:18:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: sg-001}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-26-804a0, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T12:55:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-26, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:55:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:55:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:45:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-27-07a15, namespace: research, annotations: {kueueui/runtime: 75m}, creationTimestamp: '2026-11-17T13:02:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-27, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:02:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:02:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-28-9a777, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T13:09:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-28, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:09:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:09:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:49:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-29-9684a, namespace: research, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T13:16:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-29, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:16:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:16:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-30-8e9c5, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T13:23:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-30, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:23:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:23:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-31-bd4b6, namespace: search, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T13:30:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-31, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:30:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:30:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-32-68513, namespace: research, annotations: {kueueui/runtime: 30m}, creationTimestamp: '2026-11-17T13:37:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-32, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:37:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:37:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: sg-001}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-33-c2a0f, namespace: research, annotations: {kueueui/runtime: 30m}, creationTimestamp: '2026-11-17T13:44:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-33, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:44:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:44:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-34-ef599, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T13:51:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-34, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:51:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:51:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: sg-001}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-sweep-1-e9b00, namespace: research, annotations: {kueueui/runtime: 45m}, creationTimestamp: '2026-11-17T13:55:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: sweep-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:55:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:55:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-sweep-2-25f93, namespace: research, annotations: {kueueui/runtime: 45m}, creationTimestamp: '2026-11-17T13:56:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: sweep-2, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:56:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:56:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-sweep-3-fdfdf, namespace: research, annotations: {kueueui/runtime: 45m}, creationTimestamp: '2026-11-17T13:57:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: sweep-3, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:57:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:57:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: us-002}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-sweep-4-985b8, namespace: research, annotations: {kueueui/runtime: 45m}, creationTimestamp: '2026-11-17T13:58:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: sweep-4, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:58:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:58:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-sweep-5-070d0, namespace: research, annotations: {kueueui/runtime: 45m}, creationTimestamp: '2026-11-17T13:59:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: sweep-5, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:59:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:59:00Z'}], admissionChecks: [{name: dispatch, state: Ready}], clusterName: jp-osa}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-reindex-1-67a43, namespace: search, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T13:59:18Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: reindex-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 2, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 2, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '256', memory: 2Ti, nvidia.com/gpu: '16'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:59:18Z'}], admissionChecks: [{name: dispatch, state: Pending}], nominatedClusterNames: [jp-osa, us-002, sg-001]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-pretrain-35-bde24, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T13:59:30Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: pretrain-35, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
status: {admission: {clusterQueue: training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:59:30Z'}], admissionChecks: [{name: dispatch, state: Pending}], nominatedClusterNames: [jp-osa, us-002, sg-001]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-ranker-36-037ec, namespace: search, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T13:59:48Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: ranker-36, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}]}}}]}
