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
metadata: {name: ads}
---
apiVersion: v1
kind: Namespace
metadata: {name: research}
---
apiVersion: v1
kind: Namespace
metadata: {name: search}
---
apiVersion: v1
kind: Namespace
metadata: {name: batch-scoring}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: h100}
spec:
  nodeLabels: {nvidia.com/gpu.product: NVIDIA-H100}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: shared-gpus}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [cpu, memory, nvidia.com/gpu]
    flavors:
    - name: h100
      resources:
      - {name: cpu, nominalQuota: '1152'}
      - {name: memory, nominalQuota: 12288Gi}
      - {name: nvidia.com/gpu, nominalQuota: '48'}
status:
  conditions:
  - {type: Active, status: 'True', reason: Ready, lastTransitionTime: '2026-10-18T14:00:00Z'}
  pendingWorkloads: 20
  reservingWorkloads: 12
  flavorsReservation:
  - name: h100
    resources:
    - {name: cpu, total: '768'}
    - {name: memory, total: 6Ti}
    - {name: nvidia.com/gpu, total: '48'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: ads}
spec:
  clusterQueue: shared-gpus
  fairSharing: {weight: '1'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: research}
spec:
  clusterQueue: shared-gpus
  fairSharing: {weight: '2'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: search}
spec:
  clusterQueue: shared-gpus
  fairSharing: {weight: '1'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: batch-scoring}
spec:
  clusterQueue: shared-gpus
  fairSharing: {weight: '1'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-1-4a28b, namespace: ads, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:03:53Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:03:53Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:03:53Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:03:53Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-2-37899, namespace: ads, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:27:05Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-2, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:27:05Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:27:05Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:27:05Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-3-7279b, namespace: ads, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:52:50Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-3, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:52:50Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:52:50Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:52:50Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-4-5760d, namespace: ads, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T11:15:58Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-4, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:15:58Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:15:58Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:15:58Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-5-080d3, namespace: ads, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T11:38:06Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-5, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:38:06Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:38:06Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:28:06Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-6-d432b, namespace: ads, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T12:04:20Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-6, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:04:20Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:04:20Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:44:20Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-7-edbae, namespace: ads, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T12:27:57Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-7, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:27:57Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:27:57Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:07:57Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-8-7babd, namespace: ads, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T12:50:21Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-8, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:50:21Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:50:21Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:40:21Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-9-4ab86, namespace: ads, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T13:16:37Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-9, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-10-fabda, namespace: ads, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T13:39:38Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-10, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-1-a1d52, namespace: research, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:02:45Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:02:45Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:02:45Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:02:45Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-2-e0d0f, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T10:16:40Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-2, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:16:40Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:16:40Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:06:40Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-3-ebbaa, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T10:30:33Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-3, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:30:33Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:30:33Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:20:33Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-4-f424e, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T10:44:29Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-4, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:44:29Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:44:29Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:24:29Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-5-af78f, namespace: research, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:58:25Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-5, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:58:25Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:58:25Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:58:25Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-6-f88ab, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T11:13:21Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-6, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:13:21Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:13:21Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:53:21Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-7-a2d53, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T11:26:01Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-7, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:26:01Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:26:01Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:06:01Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-8-0737f, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T11:40:38Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-8, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:40:38Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:40:38Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:20:38Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-9-ed749, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T11:56:53Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-9, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:56:53Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:56:53Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:36:53Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-10-1fd33, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T12:10:38Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-10, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:10:38Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:10:38Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:00:38Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-11-5de6e, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T12:22:57Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-11, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:22:57Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:22:57Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:02:57Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-12-f448d, namespace: research, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T12:37:38Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-12, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:37:38Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:37:38Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:37:38Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-13-1ea21, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T12:51:53Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-13, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:51:53Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:51:53Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:31:53Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-14-ceae8, namespace: research, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T13:06:50Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-14, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-15-08483, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T13:18:36Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-15, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-16-351ff, namespace: research, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T13:32:54Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-16, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-17-945ed, namespace: research, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T13:47:15Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-17, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-1-fbe4f, namespace: search, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T10:02:48Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:02:48Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:02:48Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T10:52:48Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-2-5541c, namespace: search, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:26:55Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-2, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:26:55Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:26:55Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:26:55Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-3-d8cce, namespace: search, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T10:51:46Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-3, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:51:46Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:51:46Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:51:46Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-4-56737, namespace: search, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T11:16:03Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-4, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:16:03Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:16:03Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:06:03Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-5-13b16, namespace: search, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T11:38:12Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-5, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:38:12Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:38:12Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:28:12Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-6-142c9, namespace: search, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T12:04:28Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-6, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:04:28Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:04:28Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:54:28Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-7-b5b31, namespace: search, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T12:28:06Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-7, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:28:06Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:28:06Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:08:06Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-8-b89d3, namespace: search, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T12:51:27Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-8, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:51:27Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:51:27Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:51:27Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-9-81088, namespace: search, annotations: {kueueui/runtime: 50m}, creationTimestamp: '2026-11-17T13:14:32Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-9, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-train-10-de292, namespace: search, annotations: {kueueui/runtime: 40m}, creationTimestamp: '2026-11-17T13:40:56Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train-10, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-1-3fa2c, namespace: batch-scoring, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:56:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:56:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:56:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-2-0c09a, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:56:06Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-2, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:56:06Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:56:06Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-3-8eba9, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:56:12Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-3, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:56:12Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:56:12Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-4-2235e, namespace: batch-scoring, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T12:56:18Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-4, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:56:18Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:56:18Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-5-7d86f, namespace: batch-scoring, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:56:24Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-5, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:00:38Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:00:38Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-6-05fc6, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:56:30Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-6, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:02:57Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:02:57Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-7-67188, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:56:36Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-7, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:07:57Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:07:57Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-8-11d15, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:56:42Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-8, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:08:06Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:08:06Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-9-5ab94, namespace: batch-scoring, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:56:48Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-9, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:31:53Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:31:53Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-10-e0d03, namespace: batch-scoring, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T12:56:54Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-10, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:37:38Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:37:38Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-11-89208, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:57:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-11, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:40:21Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:40:21Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-12-cf515, namespace: batch-scoring, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T12:57:06Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-12, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
status: {admission: {clusterQueue: shared-gpus, podSetAssignments: [{name: main, count: 1, flavors: {cpu: h100, memory: h100, nvidia.com/gpu: h100}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T13:51:27Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T13:51:27Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-13-b0c12, namespace: batch-scoring, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:57:12Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-13, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-14-49bb0, namespace: batch-scoring, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T12:57:18Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-14, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-15-70661, namespace: batch-scoring, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:57:24Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-15, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-16-d3c13, namespace: batch-scoring, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T12:57:30Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-16, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-17-f9d83, namespace: batch-scoring, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T12:57:36Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-17, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-18-71525, namespace: batch-scoring, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T12:57:42Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-18, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-19-75a69, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:57:48Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-19, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-20-06649, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:57:54Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-20, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-21-59704, namespace: batch-scoring, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:58:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-21, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-22-05aa5, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:58:06Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-22, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-23-40972, namespace: batch-scoring, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:58:12Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-23, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-backfill-24-494f7, namespace: batch-scoring, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T12:58:18Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: backfill-24, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}]}}}]}
