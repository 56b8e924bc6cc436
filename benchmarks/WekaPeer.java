import java.io.BufferedReader;
import java.io.FileReader;
import java.util.Arrays;
import weka.attributeSelection.ChiSquaredAttributeEval;
import weka.classifiers.Classifier;
import weka.classifiers.bayes.NaiveBayes;
import weka.classifiers.functions.SMO;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Arguments: LEARNER REPEATS, then training and test files in pairs. Prints JSON, a line a pair. */
public class WekaPeer {
  static Instances read(String path) throws Exception {
    Instances data = new Instances(new BufferedReader(new FileReader(path)));
    data.setClassIndex(data.numAttributes() - 1);
    return data;
  }

  static double[][] run(String name, Instances train, Instances test) throws Exception {
    if (name.equals("chi-square")) {
      ChiSquaredAttributeEval evaluator = new ChiSquaredAttributeEval();
      evaluator.buildEvaluator(train);
      double[][] scores = new double[1][train.numAttributes() - 1];
      for (int i = 0; i < scores[0].length; i++) scores[0][i] = evaluator.evaluateAttribute(i);
      return scores;
    }
    NaiveBayes bayes = new NaiveBayes();
    bayes.setUseKernelEstimator(true);
    Classifier learner = name.equals("NB-K") ? bayes : name.equals("J48") ? new J48() : new SMO();
    learner.buildClassifier(train);
    double[][] posteriors = new double[test.numInstances()][];
    for (int i = 0; i < posteriors.length; i++) {
      posteriors[i] = learner.distributionForInstance(test.instance(i));
    }
    return posteriors;
  }

  public static void main(String[] args) throws Exception {
    for (int file = 2; file < args.length; file += 2) {
      Instances train = read(args[file]), test = read(args[file + 1]);
      double[][] output = null;
      double fastest = Double.MAX_VALUE;
      // The fastest of several runs is the time of a warm JVM.
      for (int repeat = 0; repeat < Integer.parseInt(args[1]); repeat++) {
        long started = System.nanoTime();
        output = run(args[0], train, test);
        fastest = Math.min(fastest, (System.nanoTime() - started) / 1e9);
      }
      System.out.println(
          "{\"seconds\": " + fastest + ", \"output\": " + Arrays.deepToString(output) + "}");
    }
  }
}
