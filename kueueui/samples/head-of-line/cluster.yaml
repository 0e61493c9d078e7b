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
metadata: {name: evals}
---
apiVersion: v1
kind: Namespace
metadata: {name: pretraining}
---
apiVersion: v1
kind: Namespace
metadata: {name: speech}
---
apiVersion: v1
kind: Namespace
metadata: {name: vision}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: b200}
spec:
  nodeLabels: {nvidia.com/gpu.product: NVIDIA-B200}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: b300}
spec:
  nodeLabels: {nvidia.com/gpu.product: NVIDIA-B300}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: gpu-training}
spec:
  namespaceSelector: {}
  queueingStrategy: StrictFIFO
  resourceGroups:
  - coveredResources: [cpu, memory, nvidia.com/gpu]
    flavors:
    - name: b200
      resources:
      - {name: cpu, nominalQuota: '1536'}
      - {name: memory, nominalQuota: 16384Gi}
      - {name: nvidia.com/gpu, nominalQuota: '64'}
    - name: b300
      resources:
      - {name: cpu, nominalQuota: '768'}
      - {name: memory, nominalQuota: 8192Gi}
      - {name: nvidia.com/gpu, nominalQuota: '32'}
status:
  conditions:
  - {type: Active, status: 'True', reason: Ready, lastTransitionTime: '2026-10-18T14:00:00Z'}
  pendingWorkloads: 13
  reservingWorkloads: 4
  flavorsReservation:
  - name: b200
    resources:
    - {name: cpu, total: '256'}
    - {name: memory, total: 2Ti}
    - {name: nvidia.com/gpu, total: '16'}
  - name: b300
    resources:
    - {name: cpu, total: '160'}
    - {name: memory, total: 1280Gi}
    - {name: nvidia.com/gpu, total: '10'}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: evals}
spec: {clusterQueue: gpu-training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: pretraining}
spec: {clusterQueue: gpu-training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: speech}
spec: {clusterQueue: gpu-training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: gpu, namespace: vision}
spec: {clusterQueue: gpu-training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-1-51326, namespace: evals, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T09:00:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T09:00:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:00:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-2-bb79b, namespace: evals, annotations: {kueueui/runtime: 140m}, creationTimestamp: '2026-11-17T09:17:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-2, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T09:17:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T09:17:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:37:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-3-22892, namespace: evals, annotations: {kueueui/runtime: 100m}, creationTimestamp: '2026-11-17T09:34:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-3, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T09:34:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T09:34:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:14:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-4-8536f, namespace: evals, annotations: {kueueui/runtime: 80m}, creationTimestamp: '2026-11-17T09:51:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-4, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T09:51:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T09:51:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:11:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-5-7d125, namespace: evals, annotations: {kueueui/runtime: 140m}, creationTimestamp: '2026-11-17T10:08:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-5, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:08:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:08:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:28:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-6-17d4e, namespace: evals, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T10:25:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-6, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:25:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:25:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:25:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-7-c9a67, namespace: evals, annotations: {kueueui/runtime: 100m}, creationTimestamp: '2026-11-17T10:42:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-7, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:42:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:42:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:22:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-8-774ad, namespace: evals, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T10:59:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-8, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:59:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:59:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:59:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-9-a73dd, namespace: evals, annotations: {kueueui/runtime: 100m}, creationTimestamp: '2026-11-17T11:16:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-9, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:16:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:16:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:56:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-10-44f40, namespace: evals, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T11:33:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-10, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:33:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:33:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:33:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-11-e4108, namespace: evals, annotations: {kueueui/runtime: 80m}, creationTimestamp: '2026-11-17T11:50:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-11, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:50:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:50:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:10:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-12-0adff, namespace: evals, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:07:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-12, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:07:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:07:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-13-dba4a, namespace: evals, annotations: {kueueui/runtime: 100m}, creationTimestamp: '2026-11-17T12:24:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-13, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:24:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:24:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-14-b7a2e, namespace: evals, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:41:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-14, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b300, memory: b300, nvidia.com/gpu: b300}, resourceUsage: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:41:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:41:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-1-ea91e, namespace: vision, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T09:04:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b200, memory: b200, nvidia.com/gpu: b200}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T09:04:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T09:04:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T10:54:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-2-8bb0c, namespace: vision, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T09:30:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-2, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 2, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 2, flavors: {cpu: b200, memory: b200, nvidia.com/gpu: b200}, resourceUsage: {cpu: '256', memory: 2Ti, nvidia.com/gpu: '16'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T09:30:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T09:30:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:00:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-3-0f81a, namespace: vision, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T09:56:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-3, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b200, memory: b200, nvidia.com/gpu: b200}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T09:56:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T09:56:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T11:46:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-4-ec209, namespace: vision, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T10:22:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-4, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b200, memory: b200, nvidia.com/gpu: b200}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:22:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:22:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:12:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-5-26502, namespace: vision, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T10:48:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-5, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b200, memory: b200, nvidia.com/gpu: b200}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T10:48:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T10:48:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:38:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-6-8d547, namespace: vision, annotations: {kueueui/runtime: 70m}, creationTimestamp: '2026-11-17T11:14:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-6, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b200, memory: b200, nvidia.com/gpu: b200}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:14:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:14:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T12:24:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-7-6f3c3, namespace: vision, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T11:40:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-7, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b200, memory: b200, nvidia.com/gpu: b200}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T11:40:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T11:40:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:10:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-8-6bf76, namespace: vision, annotations: {kueueui/runtime: 70m}, creationTimestamp: '2026-11-17T12:06:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-8, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 1, flavors: {cpu: b200, memory: b200, nvidia.com/gpu: b200}, resourceUsage: {cpu: '128', memory: 1Ti, nvidia.com/gpu: '8'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:06:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:06:00Z'}, {type: Finished, status: 'True', reason: Succeeded, lastTransitionTime: '2026-11-17T13:16:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-9-d959a, namespace: vision, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T12:32:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-9, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 2, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
status: {admission: {clusterQueue: gpu-training, podSetAssignments: [{name: main, count: 2, flavors: {cpu: b200, memory: b200, nvidia.com/gpu: b200}, resourceUsage: {cpu: '256', memory: 2Ti, nvidia.com/gpu: '16'}}]}, conditions: [{type: QuotaReserved, status: 'True', reason: QuotaReserved, lastTransitionTime: '2026-11-17T12:32:00Z'}, {type: Admitted, status: 'True', reason: Admitted, lastTransitionTime: '2026-11-17T12:32:00Z'}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-llm-70b-a8350, namespace: pretraining, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T12:58:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: llm-70b, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 4, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-10-72aca, namespace: vision, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T13:04:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-10, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-15-3e579, namespace: evals, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T13:09:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-15, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-asr-train-1-2ceaa, namespace: speech, annotations: {kueueui/runtime: 100m}, creationTimestamp: '2026-11-17T13:14:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: asr-train-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 2, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-16-521d7, namespace: evals, annotations: {kueueui/runtime: 140m}, creationTimestamp: '2026-11-17T13:19:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-16, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-asr-train-2-661a7, namespace: speech, annotations: {kueueui/runtime: 80m}, creationTimestamp: '2026-11-17T13:24:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: asr-train-2, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-11-78ff1, namespace: vision, annotations: {kueueui/runtime: 110m}, creationTimestamp: '2026-11-17T13:29:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-11, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-17-718c2, namespace: evals, annotations: {kueueui/runtime: 100m}, creationTimestamp: '2026-11-17T13:34:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-17, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-asr-eval-1-a33d2, namespace: speech, annotations: {kueueui/runtime: 30m}, creationTimestamp: '2026-11-17T13:39:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: asr-eval-1, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}]}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-18-fe76f, namespace: evals, annotations: {kueueui/runtime: 120m}, creationTimestamp: '2026-11-17T13:44:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-18, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '64', memory: 512Gi, nvidia.com/gpu: '4'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-asr-train-3-32996, namespace: speech, annotations: {kueueui/runtime: 60m}, creationTimestamp: '2026-11-17T13:49:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: asr-train-3, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-finetune-12-3c1b1, namespace: vision, annotations: {kueueui/runtime: 90m}, creationTimestamp: '2026-11-17T13:54:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: finetune-12, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 2, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '128', memory: 1024Gi, nvidia.com/gpu: '8'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B200}}}}]}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: job-benchmark-19-9962b, namespace: evals, annotations: {kueueui/runtime: 100m}, creationTimestamp: '2026-11-17T13:59:00Z', ownerReferences: [{apiVersion: batch/v1, kind: Job, name: benchmark-19, controller: true}]}
spec: {queueName: gpu, priority: 0, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, resources: {requests: {cpu: '32', memory: 256Gi, nvidia.com/gpu: '2'}}}], nodeSelector: {nvidia.com/gpu.product: NVIDIA-B300}}}}]}
